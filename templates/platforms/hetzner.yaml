cluster:
  region: {required: true, variables: [HCLOUD_REGION]}
  sshKeyName: {variables: [SSH_KEY_NAME]}
  bareMetalPool: {variables: [BAREMETAL_POOL]}
  secretName: {set: {HetznerCluster: {/spec/hetznerSecretRef/name: $}}}
  loadBalancerType: {set: {HetznerCluster: {/spec/controlPlaneLoadBalancer/type: $}}}
  networkZone: {set: {HetznerCluster: {/spec/hcloudNetwork/networkZone: $}}}
machineNetwork:
  set:
    HetznerCluster: {/spec/hcloudNetwork/enabled: true, /spec/hcloudNetwork/cidrBlock: $, /spec/hcloudNetwork/subnetCidrBlock: $}
controlPlane:
  type: {variables: [HCLOUD_CONTROL_PLANE_MACHINE_TYPE]}
  zones: {set: {HetznerCluster: {/spec/controlPlaneRegions: $}}}
compute:
  type: {variables: [HCLOUD_WORKER_MACHINE_TYPE]}
machine:
  image: {set: {HCloudMachine: {/spec/imageName: $}}}
# The provider installs a dedicated server from an archive in its image.
needsPods: [HetznerBareMetalMachineTemplate, HetznerBareMetalMachine]
# All workers share one placement group, which holds 10 servers.
manyWorkers: {most: 10, set: {HCloudMachine: {/spec/placementGroupName: null}}}
ipv4Only: true
serviceLoadBalancers: true
errors:
  - says: wrong hcloud token|invalid or not specified hcloud token|could not find HetznerSecret|HCloudCredentialsInvalid
    remedy: check the token in the Secret that `platform.hetzner.secretName` names, by default `hcloud`
  - says: no image found with name|image is ambiguous
    remedy: check the pool's `platform.hetzner.image`
  - says: resource_limit_exceeded
    remedy: raise the project's limit, or lower a pool's `replicas` or `platform.hetzner.type`
  - says: ServerTypeNotFound
    remedy: check the pool's `platform.hetzner.type`
  - says: SSHKeyNotFound|ssh key .* not present in hcloud
    remedy: check `platform.hetzner.sshKeyName`
hosted:
  HetznerCluster: {/spec/controlPlaneLoadBalancer: {enabled: false}}
