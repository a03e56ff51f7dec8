apiVersion: v1
kind: Secret
metadata:
  name: hcloud
  labels:
    clusterctl.cluster.x-k8s.io/move: ""
stringData:
  hcloud: "${HCLOUD_TOKEN}"
