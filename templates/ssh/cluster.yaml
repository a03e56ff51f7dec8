# The cluster template of platform ssh. The endpoint is written into the SSHCluster afterwards.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: "${CLUSTER_NAME}"}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.128.0.0/14]}, services: {cidrBlocks: [172.30.0.0/16]}}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${CLUSTER_NAME}"}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: SSHCluster, name: "${CLUSTER_NAME}"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: SSHCluster
metadata: {name: "${CLUSTER_NAME}"}
spec: {}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: SSHMachineTemplate
metadata: {name: "${CLUSTER_NAME}-control-plane"}
spec: {template: {spec: {}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: "${CLUSTER_NAME}"}
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: ${KUBERNETES_VERSION}
  rollout:
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxSurge: ${CONTROL_PLANE_MAX_SURGE}
  machineTemplate:
    spec:
      infrastructureRef:
        {apiGroup: infrastructure.cluster.x-k8s.io, kind: SSHMachineTemplate, name: "${CLUSTER_NAME}-control-plane"}
  kubeadmConfigSpec:
    initConfiguration:
      localAPIEndpoint: &endpoint {advertiseAddress: "{{ ds.meta_data.local_ipv4 }}"}
      nodeRegistration: &node
        name: "{{ ds.meta_data.local_hostname }}"
        criSocket: unix:///run/containerd/containerd.sock
        kubeletExtraArgs:
          - {name: node-ip, value: "{{ ds.meta_data.local_ipv4 }}"}
          - {name: provider-id, value: "{{ ds.meta_data.provider_id }}"}
    joinConfiguration:
      controlPlane: {localAPIEndpoint: *endpoint}
      nodeRegistration: *node
---
apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
kind: SSHMachineTemplate
metadata: {name: "${CLUSTER_NAME}-worker"}
spec: {template: {spec: {}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: "${CLUSTER_NAME}-worker"}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: "{{ ds.meta_data.local_hostname }}"
          criSocket: unix:///run/containerd/containerd.sock
          kubeletExtraArgs:
            - {name: node-ip, value: "{{ ds.meta_data.local_ipv4 }}"}
            - {name: provider-id, value: "{{ ds.meta_data.provider_id }}"}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: "${CLUSTER_NAME}-worker"}
spec:
  clusterName: ${CLUSTER_NAME}
  replicas: ${WORKER_MACHINE_COUNT}
  # A host is given up before it is taken again, so no spare one is needed.
  rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"}}
  template:
    metadata: {labels: {cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"}}
    spec:
      clusterName: ${CLUSTER_NAME}
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${CLUSTER_NAME}-worker"}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: SSHMachineTemplate, name: "${CLUSTER_NAME}-worker"}
