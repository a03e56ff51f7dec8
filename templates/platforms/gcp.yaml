cluster:
  projectID: {required: true, variables: [GCP_PROJECT]}
  region: {required: true, variables: [GCP_REGION]}
  network: {variables: [GCP_NETWORK_NAME]}
  networkProjectID: {set: {GCPCluster: {/spec/network/hostProject: $}}}
  controlPlaneSubnet: {scope: controlPlane, set: {GCPMachine: {/spec/subnet: $}}}
  computeSubnet: {scope: compute, set: {GCPMachine: {/spec/subnet: $}}}
machineNetwork:
  # It then describes the subnets that exist, and one more would overlap them.
  unless: [controlPlaneSubnet, computeSubnet]
  set:
    GCPCluster: {/spec/network/subnets/0/cidrBlock: $, /spec/network/subnets/0/name: "${CLUSTER_NAME}", /spec/network/autoCreateSubnetworks: false}
    GCPMachine: {/spec/subnet: "${CLUSTER_NAME}"}
controlPlane:
  type: {variables: [GCP_CONTROL_PLANE_MACHINE_TYPE]}
  zones: {set: {GCPCluster: {/spec/failureDomains: $}}}
compute:
  type: {variables: [GCP_NODE_MACHINE_TYPE], set: {GCPManagedMachinePool: {/spec/machineType: $}}}
machine:
  image: {variables: [IMAGE_ID]}
  tags: {set: {GCPMachine: {/spec/additionalNetworkTags: $}}}
  osDisk.diskSizeGB: {set: {GCPMachine: {/spec/rootDeviceSize: $}, GCPManagedMachinePool: {/spec/diskSizeGB: $}}}
  osDisk.diskType: {set: {GCPMachine: {/spec/rootDeviceType: $}, GCPManagedMachinePool: {/spec/diskType: $}}}
internal:
  # The load balancer takes its address from that subnet.
  needs: [machineNetwork]
  set: {GCPCluster: {/spec/loadBalancer/loadBalancerType: Internal}}
outdatedFlags:
  since: v1.31.0
  replace:
    cloud-provider=gce: external
    feature-gates=DisableCloudProviders=false,DisableKubeletCloudCredentialProviders=false: null
# The GKE template has no version.
kubernetesVersion:
  GCPManagedControlPlane: {/spec/version: $}
  MachinePool: {/spec/template/spec/version: $}
managedPools:
  zones: {GCPManagedMachinePool: {/spec/nodeLocations: $}}
  autoscaling: {GCPManagedMachinePool: {/spec/scaling: {enableAutoscaling: true, minCount: $.min, maxCount: $.max}}}
  # The provider would scale it between 0 and 1.
  fixedSize: {GCPManagedMachinePool: {/spec/scaling: {enableAutoscaling: false}}}
  usualZones: {GCPManagedMachinePool: 3}
ipv4Only: true
serviceLoadBalancers: true
errors:
  - says: invalid_grant|Required '[a-zA-Z.]+' permission|accessNotConfigured|code = (PermissionDenied|Unauthenticated)
    remedy: check GCP_B64ENCODED_CREDENTIALS, and what its account may do in `platform.gcp.projectID`
  - says: The resource '[^']*/images/[^']*' was not found|Invalid value for field '[^']*sourceImage'
    remedy: check `platform.gcp.defaultMachinePlatform.image`, or the pool's own
  - says: Quota '[A-Z0-9_]+' exceeded|QUOTA_EXCEEDED|ZONE_RESOURCE_POOL_EXHAUSTED
    remedy: raise the quota, or change a pool's `replicas`, `zones` or `platform.gcp.type`
  - says: Invalid value for field 'resource\.machineType'
    remedy: check the pool's `platform.gcp.type`
defaults:
  GCP_NETWORK_NAME: ${CLUSTER_NAME}
# GKE creates a cluster and its first pool together.
infrastructurePools: [GCPManagedMachinePool]
