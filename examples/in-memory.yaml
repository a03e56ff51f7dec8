# Cluster API's real controllers with simulated machines. It needs no cluster, no Docker and no cloud:
#   ctl provision -f examples/in-memory.yaml
# The simulated cluster answers only while its controllers run; `ctl plane up --dir clusters/in-memory` keeps them so.
apiVersion: v1
metadata: {name: in-memory}
kubernetesVersion: v1.34.3
controlPlane: {replicas: 3}
compute:
  - {name: worker, replicas: 3}
platform:
  docker:
    defaultMachinePlatform: {startupDuration: 0s}
template: {flavor: in-memory, version: v1.13.5}
providers: [cluster-api:v1.13.5, bootstrap-kubeadm:v1.13.5, control-plane-kubeadm:v1.13.5]
