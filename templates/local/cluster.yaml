apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: LocalCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  members: ${MEMBERS}
  serviceNetwork: "${SERVICE_NETWORK}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  clusterNetwork:
    pods:
      cidrBlocks: ${POD_CIDR}
    services:
      cidrBlocks: ${SERVICE_CIDR}
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: LocalCluster
    name: "${CLUSTER_NAME}"
