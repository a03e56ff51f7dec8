cluster:
  projectID: {required: true, variables: [GCP_PROJECT]}
  region: {required: true, variables: [GCP_REGION]}
  network: {variables: [GCP_NETWORK_NAME]}
  networkProjectID: {set: {GCPCluster: {/spec/network/hostProject: $}}}
  controlPlaneSubnet: {scope: controlPlane, set: {GCPMachine: {/spec/subnet: $}}}
  computeSubnet: {scope: compute, set: {GCPMachine: {/spec/subnet: $}}}
machineNetwork:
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
defaults:
  GCP_NETWORK_NAME: ${CLUSTER_NAME}
# GKE creates a cluster and its first pool together.
infrastructurePools: [GCPManagedMachinePool]
