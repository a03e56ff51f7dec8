calico:
  values:
    installation:
      # Without a private network, a node has no internal address.
      calicoNetwork: {nodeAddressAutodetectionV4: {kubernetes: null, canReach: "${cluster.host}"}}

# Both charts read the Secret kube-system/hcloud. The provider copies the token there as the key `token`,
# whatever the Secret and the key are called on the management plane.

cloud-controller:
  chart: hcloud-cloud-controller-manager
  repository: https://charts.hetzner.cloud
  versions: {"1.32": 1.30.1, "1.33": 1.35.0, "1.34": 1.35.0, "1.35": 1.35.0, "1.36": 1.35.0}
  values:
    networking:
      # The chart's only way onto the host's network. Calico needs the node addresses that this controller sets,
      # so it must not wait for the CNI.
      enabled: true
      clusterCIDR: ${cluster.podNetwork}
      # The provider writes the key `network` only for a cluster with a private network.
      network: {valueFrom: {secretKeyRef: {optional: true}}}
    additionalTolerations:
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}
      - {key: node.cluster.x-k8s.io/uninitialized, operator: Exists, effect: NoSchedule}
      - {key: node.cilium.io/agent-not-ready, operator: Exists, effect: NoSchedule}
    # No firewall guards the host's public address, so nothing listens.
    args: {secure-port: "0"}
    monitoring: {enabled: false}
    env:
      # Both CNI presets use tunnels.
      HCLOUD_NETWORK_ROUTES_ENABLED: {value: "false"}
      # Without it, each Service of type LoadBalancer must name a location.
      HCLOUD_LOAD_BALANCERS_LOCATION: {value: "${infrastructure.spec.controlPlaneRegions.0}"}

# The chart's class hcloud-volumes is the default.
storage:
  chart: hcloud-csi
  repository: https://charts.hetzner.cloud
  versions: {"1.32": 2.20.2, "1.33": 2.22.1, "1.34": 2.22.1, "1.35": 2.22.1, "1.36": 2.22.1}
  values:
    controller:
      tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
      # The chart's budget keeps its one replica available, so that its node could never be drained.
      podDisruptionBudget: {create: false}
