calico:
  values:
    installation:
      calicoNetwork:
        # The first address found on a control plane node may be kube-vip's, which moves.
        nodeAddressAutodetectionV4: {kubernetes: NodeInternalIP}

cloud-controller:
  chart: vsphere-cpi
  repository: https://kubernetes.github.io/cloud-provider-vsphere
  versions: {"1.32": 1.32.1, "1.33": 1.33.0, "1.34": 1.34.0, "1.35": 1.35.0, "1.36": 1.36.0}
  values:
    config:
      enabled: true
      vcenter: {fromVariable: VSPHERE_SERVER}
      datacenter: {fromVariable: VSPHERE_DATACENTER}
      thumbprint: {fromVariable: VSPHERE_TLS_THUMBPRINT}
      # The chart names tag categories by default, and no node is initialized where vCenter lacks them.
      region: ""
      zone: ""
      secret: {create: false, name: vsphere-cloud-secret}
  objects:
    # The chart's Secret has the server in its keys, where an IPv6 address is not allowed.
    - apiVersion: v1
      kind: Secret
      metadata: {name: vsphere-cloud-secret, namespace: kube-system}
      stringData:
        server_0: {fromVariable: VSPHERE_SERVER}
        username_0: {fromVariable: VSPHERE_USERNAME}
        password_0: {fromVariable: VSPHERE_PASSWORD}
  replaces:
    - {kind: ConfigMap, name: cpi-manifests}
    - {kind: Secret, name: cloud-provider-vsphere-credentials}
  hostedValues:
    daemonset:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]
      tolerations: [{operator: Exists}]

# The driver has no chart. The provider's template delivers it.
storage:
  objects:
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        name: vsphere-disk
        annotations: {storageclass.kubernetes.io/is-default-class: "true"}
      # With no parameters, the driver picks a datastore that all nodes reach.
      provisioner: csi.vsphere.vmware.com
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true
  notForHosted: the template's CSI controller runs only on control plane nodes
