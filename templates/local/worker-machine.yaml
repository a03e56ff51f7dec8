apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachine
metadata:
  name: "${MACHINE_NAME}"
spec:
  node:
    images: ${IMAGES}
    revision: "${REVISION}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: "${MACHINE_NAME}"
  labels:
    ctl.cluster.x-k8s.io/pool: "${POOL}"
  annotations:
    ctl.cluster.x-k8s.io/revision: "${REVISION}"
spec:
  clusterName: "${CLUSTER_NAME}"
  bootstrap:
    dataSecretName: "${CLUSTER_NAME}-master"
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: LocalMachine
    name: "${MACHINE_NAME}"
