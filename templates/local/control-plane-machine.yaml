apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalMachine
metadata:
  name: "${MACHINE_NAME}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: "${MACHINE_NAME}"
  labels:
    cluster.x-k8s.io/control-plane: ""
spec:
  clusterName: "${CLUSTER_NAME}"
  bootstrap:
    dataSecretName: "${CLUSTER_NAME}-master"
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: LocalMachine
    name: "${MACHINE_NAME}"
