cilium:
  values:
    # The template's controller manager gives nodes no ranges.
    ipam:
      mode: cluster-pool
      operator: {clusterPoolIPv4PodCIDRList: ["${cluster.podNetworkIPv4}"]}
  dualStackValues:
    ipam:
      operator: {clusterPoolIPv6PodCIDRList: ["${cluster.podNetworkIPv6}"]}

# Neither program below has a chart. Both act as the machine's service account. Workers have the same one as
# control plane machines, so both also serve a hosted control plane.
cloud-controller:
  versions: {"1.32": v32.2.5, "1.33": v33.4.0, "1.34": v34.2.0, "1.35": v35.0.2, "1.36": v36.0.7}
  extraArgs:
    kubelet: {cloud-provider: external}
    controllerManager: {cloud-provider: external}
  objects:
    - apiVersion: v1
      kind: ServiceAccount
      metadata: &controller {name: gcp-cloud-controller, namespace: kube-system}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: gcp-cloud-controller}
      rules:
        - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch, update, delete]}
        - {apiGroups: [""], resources: [services], verbs: [get, list, watch, patch, update]}
        - {apiGroups: [""], resources: [nodes/status, services/status], verbs: [patch, update]}
        - &events {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch, update]}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: gcp-cloud-controller}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gcp-cloud-controller}
      subjects: [{kind: ServiceAccount, name: gcp-cloud-controller, namespace: kube-system}]

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: *controller
      rules:
        - &leases {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update]}
        # It keeps the ID that names its load balancers in the ConfigMap ingress-uid.
        - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create]}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: *controller
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gcp-cloud-controller}
      subjects: [{kind: ServiceAccount, name: gcp-cloud-controller, namespace: kube-system}]

    # The project, region and network are the machine's. The provider tags each machine with the cluster's name,
    # and the firewall rules of load balancers select by that tag.
    - apiVersion: v1
      kind: ConfigMap
      metadata: *controller
      data:
        gce.conf: |
          [global]
          multizone = true
          node-tags = ${cluster.name}

    - apiVersion: apps/v1
      kind: Deployment
      metadata: *controller
      spec:
        replicas: 1
        selector: {matchLabels: {app: gcp-cloud-controller}}
        template:
          metadata: {labels: {app: gcp-cloud-controller}}
          spec:
            serviceAccountName: gcp-cloud-controller
            priorityClassName: system-cluster-critical
            # Starts without waiting for the CNI.
            hostNetwork: true
            nodeSelector: {kubernetes.io/os: linux}
            tolerations:
              - &controlPlane {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
              - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}
              - {key: node.kubernetes.io/network-unavailable, operator: Exists, effect: NoSchedule}
              - {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists, effect: NoSchedule}
              - {key: node.cluster.x-k8s.io/uninitialized, operator: Exists, effect: NoSchedule}
              - {key: node.cilium.io/agent-not-ready, operator: Exists, effect: NoSchedule}
            containers:
              - name: controller
                image: registry.k8s.io/cloud-provider-gcp/cloud-controller-manager:${preset.version}
                command: [/cloud-controller-manager]
                args:
                  - --cloud-provider=gce
                  - --cloud-config=/etc/gce/gce.conf
                  - --cluster-name=${cluster.name}
                  # Ranges and routes for pods are left to the CNI.
                  - --controllers=cloud-node-controller,cloud-node-lifecycle-controller,service-lb-controller
                  # With no ports, a new pod can start beside the old one.
                  - --secure-port=0
                  - --webhook-secure-port=0
                resources: {requests: {cpu: 100m, memory: 64Mi}}
                volumeMounts: [{name: config, mountPath: /etc/gce, readOnly: true}]
            volumes: [{name: config, configMap: {name: gcp-cloud-controller}}]

# The persistent disk driver, without snapshots.
storage:
  versions: {"1.32": v1.22.1, "1.33": v1.22.1, "1.34": v1.22.1, "1.35": v1.22.1, "1.36": v1.22.1}
  objects:
    - apiVersion: storage.k8s.io/v1
      kind: CSIDriver
      metadata: {name: pd.csi.storage.gke.io}
      spec: {attachRequired: true}

    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        name: pd-balanced
        annotations: {storageclass.kubernetes.io/is-default-class: "true"}
      provisioner: pd.csi.storage.gke.io
      parameters: {type: pd-balanced}
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true

    - apiVersion: v1
      kind: ServiceAccount
      metadata: &diskController {name: gcp-disk-controller, namespace: kube-system}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: gcp-disk-controller}
      rules:
        - {apiGroups: [""], resources: [nodes, pods], verbs: [get, list, watch]}
        - {apiGroups: [""], resources: [persistentvolumes], verbs: [get, list, watch, create, patch, update, delete]}
        - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, patch, update]}
        - {apiGroups: [""], resources: [persistentvolumeclaims/status], verbs: [patch, update]}
        - apiGroups: [storage.k8s.io]
          resources: [csinodes, storageclasses, volumeattributesclasses]
          verbs: [get, list, watch]
        - {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [get, list, watch, patch]}
        - {apiGroups: [storage.k8s.io], resources: [volumeattachments/status], verbs: [patch]}
        - *events

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: gcp-disk-controller}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gcp-disk-controller}
      subjects: [{kind: ServiceAccount, name: gcp-disk-controller, namespace: kube-system}]

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: *diskController
      rules: [*leases]

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: *diskController
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: gcp-disk-controller}
      subjects: [{kind: ServiceAccount, name: gcp-disk-controller, namespace: kube-system}]

    - apiVersion: apps/v1
      kind: Deployment
      metadata: *diskController
      spec:
        replicas: 1
        selector: {matchLabels: {app: gcp-disk-controller}}
        template:
          metadata: {labels: {app: gcp-disk-controller}}
          spec:
            serviceAccountName: gcp-disk-controller
            priorityClassName: system-cluster-critical
            # The machine's credentials stay in reach where a policy keeps pods from them.
            hostNetwork: true
            nodeSelector: {kubernetes.io/os: linux}
            tolerations: [*controlPlane]
            containers:
              - name: driver
                image: &driver
                  registry.k8s.io/cloud-provider-gcp/gcp-compute-persistent-disk-csi-driver:${preset.version}
                command: [/gce-pd-csi-driver]
                args: ["--endpoint=unix:/csi/csi.sock", --run-node-service=false]
                volumeMounts: [&socket {name: socket, mountPath: /csi}]
              # Disk operations outlast the sidecars' default timeouts of seconds.
              - name: provisioner
                image: registry.k8s.io/sig-storage/csi-provisioner:v5.3.0
                args:
                  - --csi-address=/csi/csi.sock
                  - --leader-election
                  - --timeout=5m
                  - --default-fstype=ext4
                  - --extra-create-metadata
                  - --controller-publish-readonly
                volumeMounts: [*socket]
              - name: attacher
                image: registry.k8s.io/sig-storage/csi-attacher:v4.10.0
                args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=5m, --default-fstype=ext4]
                volumeMounts: [*socket]
              - name: resizer
                image: registry.k8s.io/sig-storage/csi-resizer:v1.14.0
                args: [--csi-address=/csi/csi.sock, --leader-election, --timeout=5m, --handle-volume-inuse-error=false]
                volumeMounts: [*socket]
            volumes: [{name: socket, emptyDir: {}}]

    - apiVersion: v1
      kind: ServiceAccount
      metadata: &diskNode {name: gcp-disk-node, namespace: kube-system}

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: {name: gcp-disk-node}
      rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}]

    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: {name: gcp-disk-node}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: gcp-disk-node}
      subjects: [{kind: ServiceAccount, name: gcp-disk-node, namespace: kube-system}]

    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: *diskNode
      spec:
        selector: {matchLabels: {app: gcp-disk-node}}
        template:
          metadata: {labels: {app: gcp-disk-node}}
          spec:
            serviceAccountName: gcp-disk-node
            priorityClassName: system-node-critical
            hostNetwork: true
            nodeSelector: {kubernetes.io/os: linux}
            tolerations: [{operator: Exists}]
            containers:
              - name: driver
                image: *driver
                command: [/gce-pd-csi-driver]
                args: ["--endpoint=unix:/csi/csi.sock", --run-controller-service=false, --node-name=$(NODE)]
                env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
                securityContext: {privileged: true}
                volumeMounts:
                  - *socket
                  - {name: kubelet, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}
                  - {name: dev, mountPath: /dev}
                  # The driver runs udevadm when a disk's link is missing or wrong.
                  - {name: sys, mountPath: /sys}
                  - {name: etc-udev, mountPath: /etc/udev}
                  - {name: lib-udev, mountPath: /lib/udev}
                  - {name: run-udev, mountPath: /run/udev}
              - name: registrar
                image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0
                args:
                  - --csi-address=/csi/csi.sock
                  - --kubelet-registration-path=/var/lib/kubelet/plugins/pd.csi.storage.gke.io/csi.sock
                volumeMounts: [*socket, {name: registration, mountPath: /registration}]
            volumes:
              - name: socket
                hostPath: {path: /var/lib/kubelet/plugins/pd.csi.storage.gke.io, type: DirectoryOrCreate}
              - {name: registration, hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}}
              - {name: kubelet, hostPath: {path: /var/lib/kubelet, type: Directory}}
              - {name: dev, hostPath: {path: /dev, type: Directory}}
              - {name: sys, hostPath: {path: /sys, type: Directory}}
              - {name: etc-udev, hostPath: {path: /etc/udev, type: Directory}}
              - {name: lib-udev, hostPath: {path: /lib/udev, type: Directory}}
              - {name: run-udev, hostPath: {path: /run/udev, type: Directory}}
