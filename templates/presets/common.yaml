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
  dualStackValues: {ipv6: {enabled: true}}

calico:
  namespace: tigera-operator
  chart: tigera-operator
  repository: https://docs.tigera.io/calico/charts
  versions: {"1.32": v3.31.7, "1.33": v3.31.7, "1.34": v3.31.7, "1.35": v3.31.7, "1.36": v3.32.2}
  crdCharts: {"3.32": crd.projectcalico.org.v1, "3.33": crd.projectcalico.org.v1}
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
        # Calico would take the first interface that it finds.
        nodeAddressAutodetectionV4: {kubernetes: NodeInternalIP}
        ipPools:
          - &pool
            cidr: ${cluster.podNetworkIPv4}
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
  dualStackValues:
    installation:
      calicoNetwork:
        ipPools:
          - *pool
          - {<<: *pool, cidr: "${cluster.podNetworkIPv6}", name: default-ipv6-ippool, blockSize: 122}
  images:
    - quay.io/calico/cni:${preset.version}
    - quay.io/calico/kube-controllers:${preset.version}
    - quay.io/calico/node:${preset.version}
    - quay.io/calico/typha:${preset.version}
  registryValue: installation.registry

# It scales the cluster's pools on the management plane, and watches its pods through the cluster's kubeconfig.
autoscaler:
  onManagement: true
  versions: {"1.32": v1.32.2, "1.33": v1.33.0, "1.34": v1.34.2, "1.35": v1.35.0, "1.36": v1.36.1}
  objects:
    - apiVersion: v1
      kind: ServiceAccount
      metadata: &autoscaler {name: "${cluster.name}-autoscaler"}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: *autoscaler
      rules:
        - apiGroups: [cluster.x-k8s.io]
          resources: [machines, machinesets, machinesets/scale, machinedeployments, machinedeployments/scale, machinepools, machinepools/scale]
          verbs: [get, list, watch, update, patch]
        # A machine template says how large the first node of an empty pool would be.
        - {apiGroups: [infrastructure.cluster.x-k8s.io], resources: ["*"], verbs: [get, list, watch]}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: *autoscaler
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "${cluster.name}-autoscaler"}
      subjects: [{kind: ServiceAccount, name: "${cluster.name}-autoscaler", namespace: "${cluster.namespace}"}]

    - apiVersion: apps/v1
      kind: Deployment
      metadata: *autoscaler
      spec:
        replicas: 1
        selector: {matchLabels: &autoscalerPod {ctl.cluster.x-k8s.io/autoscaler-of: "${cluster.name}"}}
        template:
          metadata: {labels: *autoscalerPod}
          spec:
            serviceAccountName: ${cluster.name}-autoscaler
            # In a cluster that manages itself, it must run while a pool is empty.
            tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
            securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
            containers:
              - name: autoscaler
                image: registry.k8s.io/autoscaling/cluster-autoscaler:${preset.version}
                command: [/cluster-autoscaler]
                args:
                  - --cloud-provider=clusterapi
                  - --kubeconfig=/kubeconfig/value
                  - --clusterapi-cloud-config-authoritative
                  - --node-group-auto-discovery=clusterapi:namespace=${cluster.namespace},clusterName=${cluster.name}
                  # It would take a new node with one of these for unfit, and add yet another.
                  - --startup-taint=node.cluster.x-k8s.io/uninitialized
                  - --startup-taint=node.cloudprovider.kubernetes.io/uninitialized
                  - --startup-taint=node.cilium.io/agent-not-ready
                # It reads the kubeconfig only when it starts, so this also brings it a renewed one.
                livenessProbe: {httpGet: {path: /health-check, port: 8085}}
                resources: {requests: {cpu: 50m, memory: 128Mi}}
                securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
                volumeMounts: [{name: kubeconfig, mountPath: /kubeconfig, readOnly: true}]
            volumes: [{name: kubeconfig, secret: {secretName: "${cluster.name}-kubeconfig"}}]
