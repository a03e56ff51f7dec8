cluster:
  region: {required: true, variables: [AZURE_LOCATION]}
  subscriptionID: {variables: [AZURE_SUBSCRIPTION_ID]}
  tenantID: {variables: [AZURE_TENANT_ID]}
  resourceGroupName: {variables: [AZURE_RESOURCE_GROUP]}
  virtualNetwork: {variables: [AZURE_VNET_NAME]}
  cloudName: {set: {AzureCluster: {/spec/azureEnvironment: $}}}
  userTags: {set: {AzureCluster: {/spec/additionalTags: $}, AzureManagedControlPlane: {/spec/additionalTags: $}}}
  networkResourceGroupName: {set: {AzureCluster: {/spec/networkSpec/vnet/resourceGroup: $}}}
  controlPlaneSubnet:
    set: {AzureCluster: {/spec/networkSpec/subnets/0/name: $, /spec/networkSpec/subnets/0/role: control-plane}}
  computeSubnet:
    set: {AzureCluster: {/spec/networkSpec/subnets/1/name: $, /spec/networkSpec/subnets/1/role: node}}
  outboundType: {only: Loadbalancer}
  baseDomainResourceGroupName: {ignored: true}
machineNetwork: {set: {AzureCluster: {/spec/networkSpec/vnet/cidrBlocks: [$]}}}
controlPlane:
  type: {variables: [AZURE_CONTROL_PLANE_MACHINE_TYPE]}
compute:
  type: {variables: [AZURE_NODE_MACHINE_TYPE]}
machine:
  osDisk.diskSizeGB:
    set:
      AzureMachine: {/spec/osDisk/diskSizeGB: $}
      AzureMachinePool: {/spec/template/osDisk/diskSizeGB: $}
      AzureManagedMachinePool: {/spec/osDiskSizeGB: $}
  osDisk.diskType:
    set:
      AzureMachine: {/spec/osDisk/managedDisk/storageAccountType: $}
      AzureMachinePool: {/spec/template/osDisk/managedDisk/storageAccountType: $}
defaults:
  CLUSTER_IDENTITY_NAME: ${CLUSTER_NAME}
# AKS creates a cluster and its first pool together.
infrastructurePools: [AzureManagedMachinePool, AzureASOManagedMachinePool]
hosted:
  AzureCluster: {/spec/controlPlaneEnabled: false}
