apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevCluster, name: "${CLUSTER_NAME}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  backend: {inMemory: {}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: ${CLUSTER_NAME}-master-0
  labels: {cluster.x-k8s.io/control-plane: ""}
spec:
  clusterName: ${CLUSTER_NAME}
  bootstrap: {dataSecretName: "${CLUSTER_NAME}-master"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: "${CLUSTER_NAME}-master-0"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: ${CLUSTER_NAME}-master-0
spec:
  backend: {inMemory: {}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: ${CLUSTER_NAME}-master-1
  labels: {cluster.x-k8s.io/control-plane: ""}
spec:
  clusterName: ${CLUSTER_NAME}
  bootstrap: {dataSecretName: "${CLUSTER_NAME}-master"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: "${CLUSTER_NAME}-master-1"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: ${CLUSTER_NAME}-master-1
spec:
  backend: {inMemory: {}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata:
  name: ${CLUSTER_NAME}-master-2
  labels: {cluster.x-k8s.io/control-plane: ""}
spec:
  clusterName: ${CLUSTER_NAME}
  bootstrap: {dataSecretName: "${CLUSTER_NAME}-master"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: DevMachine, name: "${CLUSTER_NAME}-master-2"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: DevMachine
metadata:
  name: ${CLUSTER_NAME}-master-2
spec:
  backend: {inMemory: {}}
