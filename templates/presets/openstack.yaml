# Each list of rules takes the place of the template's two, for BGP and IP-in-IP.
cilium:
  patches:
    - target: {kind: OpenStackCluster}
      patch:
        spec:
          managedSecurityGroups:
            allNodesSecurityGroupRules:
              - name: Cilium VXLAN
                direction: ingress
                etherType: IPv4
                protocol: udp
                portRangeMin: 8472
                portRangeMax: 8472
                remoteManagedGroups: [controlplane, worker]
              - name: Cilium health
                direction: ingress
                etherType: IPv4
                protocol: tcp
                portRangeMin: 4240
                portRangeMax: 4240
                remoteManagedGroups: [controlplane, worker]

calico:
  patches:
    - target: {kind: OpenStackCluster}
      patch:
        spec:
          managedSecurityGroups:
            allNodesSecurityGroupRules:
              - name: Calico VXLAN
                direction: ingress
                etherType: IPv4
                protocol: udp
                portRangeMin: 4789
                portRangeMax: 4789
                remoteManagedGroups: [controlplane, worker]
              - name: Calico Typha
                direction: ingress
                etherType: IPv4
                protocol: tcp
                portRangeMin: 5473
                portRangeMax: 5473
                remoteManagedGroups: [controlplane, worker]

cloud-controller:
  chart: openstack-cloud-controller-manager
  repository: https://kubernetes.github.io/cloud-provider-openstack
  versions: {"1.32": 2.32.0, "1.33": 2.33.1, "1.34": 2.34.2, "1.35": 2.35.0, "1.36": 2.36.0}
  values:
    # The chart does not quote the name, which may look like a number.
    cluster: {name: '"${cluster.name}"'}
    # It becomes the Secret cloud-config. The credentials stay in clouds.yaml, out of reach of INI quoting.
    cloudConfig:
      global:
        use-clouds: true
        clouds-file: /etc/openstack/clouds.yaml
        cloud: ${infrastructure.spec.identityRef.cloudName}
        ca-file:
          ifSecret: &cacert {name: "${infrastructure.spec.identityRef.name}", key: cacert}
          then: /etc/openstack/cacert
    extraVolumes: [&cloudsVolume {name: clouds, secret: {secretName: openstack-clouds}}]
    extraVolumeMounts: [&cloudsMount {name: clouds, mountPath: /etc/openstack, readOnly: true}]
    # No routes: both CNI presets use tunnels.
    enabledControllers: [cloud-node, cloud-node-lifecycle, service]
    # Starts without waiting for the CNI.
    tolerations: [{operator: Exists}]
    priorityClassName: system-node-critical
  objects:
    - apiVersion: v1
      kind: Secret
      metadata: {name: openstack-clouds, namespace: kube-system}
      stringData:
        clouds.yaml: {fromSecret: {name: "${infrastructure.spec.identityRef.name}", key: clouds.yaml}}
        cacert: {ifSecret: *cacert, then: {fromSecret: *cacert}}
  hostedValues:
    nodeSelector: {node-role.kubernetes.io/control-plane: null}

storage:
  chart: openstack-cinder-csi
  repository: https://kubernetes.github.io/cloud-provider-openstack
  versions: {"1.32": 2.32.2, "1.33": 2.33.1, "1.34": 2.34.3, "1.35": 2.35.0, "1.36": 2.36.0}
  # For the Secrets cloud-config and openstack-clouds.
  needs: [cloud-controller]
  values:
    clusterID: ${cluster.name}
    secret: {enabled: true, name: cloud-config}
    csi:
      plugin:
        volumes: [*cloudsVolume]
        volumeMounts: [*cloudsMount, {name: cloud-config, mountPath: /etc/config, readOnly: true}]
        controllerPlugin:
          tolerations: [{key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}]
    # The chart's classes pick a volume's zone before its pod has a node.
    storageClass: {enabled: false}
  objects:
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata:
        name: cinder
        annotations: {storageclass.kubernetes.io/is-default-class: "true"}
      provisioner: cinder.csi.openstack.org
      volumeBindingMode: WaitForFirstConsumer
      allowVolumeExpansion: true
