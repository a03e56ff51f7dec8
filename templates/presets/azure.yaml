cilium:
  values:
    # The template's controller manager gives nodes no ranges.
    ipam:
      mode: cluster-pool
      operator: {clusterPoolIPv4PodCIDRList: ["${cluster.podNetworkIPv4}"]}
  dualStackValues:
    ipam:
      operator: {clusterPoolIPv6PodCIDRList: ["${cluster.podNetworkIPv6}"]}

calico:
  values:
    installation:
      # Azure fragments packets above 1400 bytes, and VXLAN takes 50.
      calicoNetwork: {mtu: 1350}

# Both charts read /etc/kubernetes/azure.json, which the provider writes, and act as the machine's identity.
cloud-controller:
  chart: cloud-provider-azure
  repository: https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo
  # The chart picks its images by the cluster's minor.
  versions: {"1.32": 1.36.0, "1.33": 1.36.0, "1.34": 1.36.0, "1.35": 1.36.0, "1.36": 1.36.0}
  values:
    infra: {clusterName: "${cluster.name}"}
    cloudControllerManager:
      clusterCIDR: ${cluster.podNetwork}
      # Both CNI presets use tunnels.
      configureCloudRoutes: "false"
      # On a single control plane node, a new pod could not have the old one's port.
      updateStrategy: {type: Recreate}
      # Starts without waiting for the CNI.
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}
  notForHosted: only control plane machines have an Azure identity

storage:
  chart: azuredisk-csi-driver
  repository: https://raw.githubusercontent.com/kubernetes-sigs/azuredisk-csi-driver/master/charts
  versions: {"1.32": 1.34.5, "1.33": 1.34.5, "1.34": 1.34.5, "1.35": 1.34.5, "1.36": 1.34.5}
  values:
    controller:
      runOnControlPlane: true
      # It takes ports of the host, so a second replica needs a second control plane node.
      replicas: 1
    windows: {enabled: false}
  objects:
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        name: azure-disk
        annotations: {storageclass.kubernetes.io/is-default-class: "true"}
      provisioner: disk.csi.azure.com
      # Premium disks attach only to some machine sizes.
      parameters: {skuName: StandardSSD_LRS}
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true
  notForHosted: only control plane machines have an Azure identity
