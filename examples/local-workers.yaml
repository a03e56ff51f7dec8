# A local cluster with two real nodes. It needs root, containerd and the CNI plugins:
#   sudo ctl provision -f examples/local-workers.yaml --wait nodes
apiVersion: v1
metadata: {name: local-workers}
compute:
  - {name: worker, replicas: 2}
platform:
  local:
    # Image archives to load into each node, for a host that reaches no registry.
    images: []
