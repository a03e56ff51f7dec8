# A Kubernetes control plane on this host, as plain processes. It needs no Docker, no root and no other cluster.
apiVersion: v1
metadata:
  name: local
controlPlane:
  replicas: 1 # or 3
platform:
  local: {}
