# MetalLB answers ARP for each Service's address, so the addresses must be on the hosts' own network.
load-balancer:
  namespace: metallb-system
  chart: metallb
  repository: https://metallb.github.io/metallb
  versions: {"1.32": 0.15.3, "1.33": 0.15.3, "1.34": 0.15.3, "1.35": 0.15.3, "1.36": 0.15.3}
  values:
    # Only BGP needs FRR.
    frrk8s: {enabled: false}
    speaker:
      frr: {enabled: false}
      # kubeadm labels each control plane node so, and a cluster may have no others.
      ignoreExcludeLB: true
    # The pool is applied while the webhook's pod is still starting.
    crds: {validationFailurePolicy: Ignore}
    controller:
      tolerations: &anywhere [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
  objects:
    - apiVersion: metallb.io/v1beta1
      kind: IPAddressPool
      metadata: {name: default}
      spec: {addresses: "${preset.addresses}"}
    - apiVersion: metallb.io/v1beta1
      kind: L2Advertisement
      metadata: {name: default}
      spec: {ipAddressPools: [default]}

# Rancher's local-path-provisioner. Each volume is a folder on the node of its first pod.
storage:
  namespace: local-path-storage
  versions: {"1.32": v0.0.37, "1.33": v0.0.37, "1.34": v0.0.37, "1.35": v0.0.37, "1.36": v0.0.37}
  images: [docker.io/library/busybox:1.37.0]
  objects:
    - apiVersion: v1
      kind: ServiceAccount
      metadata: &provisioner {name: local-path-provisioner}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: *provisioner
      # A short-lived pod makes or deletes each folder.
      rules: [{apiGroups: [""], resources: [pods], verbs: [get, list, watch, create, patch, update, delete]}]

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: *provisioner
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: local-path-provisioner}
      subjects: &account [{kind: ServiceAccount, name: local-path-provisioner, namespace: local-path-storage}]

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: *provisioner
      rules:
        - {apiGroups: [""], resources: [nodes, persistentvolumeclaims, configmaps, pods, pods/log], verbs: [get, list, watch]}
        - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, update, delete]}
        - {apiGroups: [""], resources: [events], verbs: [create, patch]}
        - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [get, list, watch]}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: *provisioner
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: local-path-provisioner}
      subjects: *account

    - apiVersion: v1
      kind: ConfigMap
      metadata: {name: local-path-config}
      data:
        config.json: '{"nodePathMap": [{"node": "DEFAULT_PATH_FOR_NON_LISTED_NODES", "paths": ["/var/lib/local-path"]}]}'
        # Only root can enter the folder above, so no user of the host gets at a volume.
        setup: mkdir -p -m 777 "$VOL_DIR" && chmod 700 "$(dirname "$VOL_DIR")"
        teardown: rm -rf "$VOL_DIR"
        helperPod.yaml: |
          {apiVersion: v1, kind: Pod, metadata: {name: helper-pod}, spec: {priorityClassName: system-node-critical,
            containers: [{name: helper-pod, image: "docker.io/library/busybox:1.37.0"}], tolerations: [{operator: Exists}]}}

    - apiVersion: apps/v1
      kind: Deployment
      metadata: *provisioner
      spec:
        replicas: 1
        selector: {matchLabels: &pod {app: local-path-provisioner}}
        template:
          metadata: {labels: *pod}
          spec:
            serviceAccountName: local-path-provisioner
            tolerations: *anywhere
            securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
            containers:
              - name: provisioner
                image: docker.io/rancher/local-path-provisioner:${preset.version}
                command: [local-path-provisioner, start, --config=/etc/config/config.json, --service-account-name=local-path-provisioner]
                env:
                  - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
                  - {name: CONFIG_MOUNT_PATH, value: /etc/config/}
                readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 3}
                securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
                volumeMounts: [{name: config, mountPath: /etc/config}]
            volumes: [{name: config, configMap: {name: local-path-config}}]

    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        name: local-path
        annotations: {storageclass.kubernetes.io/is-default-class: "true"}
      provisioner: rancher.io/local-path
      volumeBindingMode: WaitForFirstConsumer
