# Each list of cniIngressRules takes the place of the provider's two, for BGP and IP-in-IP.
cilium:
  patches:
    - target: {kind: AWSCluster}
      patch:
        spec:
          network:
            cni:
              cniIngressRules:
                - {description: Cilium VXLAN, protocol: udp, fromPort: 8472, toPort: 8472}
                - {description: Cilium health, protocol: tcp, fromPort: 4240, toPort: 4240}

calico:
  patches:
    - target: {kind: AWSCluster}
      patch:
        spec:
          network:
            cni:
              cniIngressRules:
                - {description: Calico VXLAN, protocol: udp, fromPort: 4789, toPort: 4789}
                - {description: Calico Typha, protocol: tcp, fromPort: 5473, toPort: 5473}

cloud-controller:
  chart: aws-cloud-controller-manager
  repository: https://kubernetes.github.io/cloud-provider-aws
  versions: {"1.32": 0.0.11, "1.33": 0.0.11, "1.34": 0.0.11, "1.35": 0.0.11, "1.36": 0.0.11}
  values:
    # The chart would run one image for all minors.
    image: {tag: "${cluster.minorVersion}.0"}
    args: [--v=2, --cloud-provider=aws, --configure-cloud-routes=false]
    # Starts without waiting for the CNI.
    hostNetworking: true
    tolerations: [{operator: Exists}]
  replaces: [{kind: ConfigMap, name: cloud-controller-manager-addon}]
  patches:
    # By this label, the ClusterResourceSet of another cluster in the namespace would deliver its copy.
    - {target: {kind: Cluster}, patch: {metadata: {labels: {ccm: null}}}}
  # The ClusterClass flavor names the provider that Kubernetes no longer has built in.
  extraArgs:
    kubelet: {cloud-provider: external}
    controllerManager: {cloud-provider: external}
    apiServer: {cloud-provider: null}
  notForHosted: it needs the instance profile of control plane machines

storage:
  chart: aws-ebs-csi-driver
  repository: https://kubernetes-sigs.github.io/aws-ebs-csi-driver
  versions: {"1.32": 2.64.0, "1.33": 2.64.0, "1.34": 2.64.0, "1.35": 2.64.0, "1.36": 2.64.0}
  values:
    controller:
      region: ${infrastructure.spec.region}
      # Only the control plane's instance profile may manage volumes.
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
    node: {enableWindows: false}
    defaultStorageClass: {enabled: true}
  replaces: [{kind: ConfigMap, name: aws-ebs-csi-driver-addon}]
  patches:
    - {target: {kind: Cluster}, patch: {metadata: {labels: {csi: null}}}}
  notForHosted: it needs the instance profile of control plane machines
