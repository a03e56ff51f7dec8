# Add-on presets for any platform. A platform's file is merged over this one.

cilium:
  chart: cilium
  repository: https://helm.cilium.io
  # Cilium upgrades by one minor at a time, so neighbours here differ by no more.
  versions: {"1.32": 1.18.12, "1.33": 1.18.12, "1.34": 1.19.6, "1.35": 1.19.6, "1.36": 1.20.0}
  values:
    # The chart's own pool, 10.0.0.0/8, overlaps most machine networks.
    ipam: {mode: kubernetes}
    # The chart would issue Hubble's certificates anew at each rendering, and nothing in the cluster renews them.
    hubble: {enabled: false}
    # Pods read their configuration only when they start.
    rollOutCiliumPods: true
    envoy: {rollOutPods: true}
    operator:
      rollOutPods: true
      # A second replica needs a second node.
      replicas: 1
      # The taints of a new node. Tolerating all would put the pod back on a node that is being drained.
      tolerations: &newNode
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}
        - {key: node.kubernetes.io/network-unavailable, operator: Exists, effect: NoSchedule}
        - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists, effect: NoSchedule}
        - {key: node.cluster.x-k8s.io/uninitialized, operator: Exists, effect: NoSchedule}

calico:
  namespace: tigera-operator
  chart: tigera-operator
  repository: https://docs.tigera.io/calico/charts
  # From 3.32, which Kubernetes 1.36 needs, the CRDs are in a second chart.
  versions: {"1.32": v3.31.7, "1.33": v3.31.7, "1.34": v3.31.7, "1.35": v3.31.7}
  values:
    tolerations: *newNode
    installation:
      # The driver serves only application layer policy, and its directory is read-only on Flatcar.
      flexVolumePath: None
      typhaDeployment:
        spec: {template: {spec: {tolerations: *newNode}}}
      calicoNetwork:
        # VXLAN is plain UDP, which every cloud carries. IP-in-IP is not.
        bgp: Disabled
        ipPools:
          - cidr: ${cluster.podNetwork}
            encapsulation: VXLAN
            # The operator writes these defaults into the list, which would then differ from ours at each run.
            name: default-ipv4-ippool
            allowedUses: [Workload, Tunnel]
            assignmentMode: Automatic
            blockSize: 26
            disableBGPExport: false
            disableNewAllocations: false
            natOutgoing: Enabled
            nodeSelector: all()
    # Pod networking and NetworkPolicy need none of these.
    apiServer: {enabled: false}
    goldmane: {enabled: false}
    whisker: {enabled: false}
  images:
    - quay.io/calico/cni:${preset.version}
    - quay.io/calico/kube-controllers:${preset.version}
    - quay.io/calico/node:${preset.version}
    - quay.io/calico/typha:${preset.version}
  registryValue: installation.registry
