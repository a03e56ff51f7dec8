# Plain Machines on the docker provider's in-memory backend, which simulates them.
# They boot nothing, so no API ever answers: run this with --wait machines.
apiVersion: v1
metadata: {name: plain, namespace: plain}
platform:
  docker: {}
manifests: [cluster.yaml]
bootstrapData:
  master: |
    #cloud-config
