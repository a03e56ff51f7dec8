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
hosted:
  HetznerCluster: {/spec/controlPlaneLoadBalancer: {enabled: false}}
