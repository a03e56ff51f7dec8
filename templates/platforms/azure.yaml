cluster:
  region: {required: true, variables: [AZURE_LOCATION]}
  subscriptionID: {variables: [AZURE_SUBSCRIPTION_ID]}
  tenantID: {variables: [AZURE_TENANT_ID]}
  clientID: {variables: [AZURE_CLIENT_ID_USER_ASSIGNED_IDENTITY, AZURE_CLIENT_ID]}
  # With no identity of their own, the machines get the service principal too.
  clientSecret:
    variables: [AZURE_CLIENT_SECRET]
    set:
      AzureClusterIdentity:
        /spec/type: ServicePrincipal
        /spec/clientSecret: {name: "${CLUSTER_NAME}-identity", namespace: "${NAMESPACE}"}
      AzureMachine: &noIdentity {/spec/identity: null, /spec/userAssignedIdentities: null}
      AzureMachinePool: *noIdentity
    objects:
      - apiVersion: v1
        kind: Secret
        metadata:
          name: ${CLUSTER_NAME}-identity
          namespace: ${NAMESPACE}
          labels: {clusterctl.cluster.x-k8s.io/move: ""}
        stringData: {clientSecret: $}
  machineIdentity.name: {variables: [USER_IDENTITY]}
  machineIdentity.resourceGroup: {variables: [CI_RG]}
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
machineNetwork:
  set:
    AzureCluster:
      /spec/networkSpec/vnet/cidrBlocks: [$]
      /spec/networkSpec/subnets/0/cidrBlocks: [{$subnet: 0}]
      /spec/networkSpec/subnets/1/cidrBlocks: [{$subnet: 1}]
defaultNetwork: 10.0.0.0/8
internal:
  set:
    AzureCluster:
      /spec/networkSpec/apiServerLB/type: Internal
      /spec/networkSpec/apiServerLB/frontendIPs: [{name: "${CLUSTER_NAME}-internal", privateIP: {$address: 9}}]
      /spec/networkSpec/controlPlaneOutboundLB: {frontendIPsCount: 1}
    AzureManagedControlPlane: {/spec/apiServerAccessProfile/enablePrivateCluster: true}
    # A machine cannot reach itself through an internal load balancer. One that joins needs the others first.
    KubeadmControlPlane:
      /spec/kubeadmConfigSpec/preKubeadmCommands/99: >-
        test ! -e /run/kubeadm/kubeadm.yaml || echo '127.0.0.1 apiserver.${CLUSTER_NAME}.capz.io' >>/etc/hosts
      /spec/kubeadmConfigSpec/postKubeadmCommands/99: >-
        test -e /run/kubeadm/kubeadm.yaml || echo '127.0.0.1 apiserver.${CLUSTER_NAME}.capz.io' >>/etc/hosts
sshKey: AZURE_SSH_PUBLIC_KEY_B64
controlPlane:
  type: {variables: [AZURE_CONTROL_PLANE_MACHINE_TYPE]}
compute:
  type: {variables: [AZURE_NODE_MACHINE_TYPE]}
  name: {set: {AzureManagedMachinePool: {/spec/name: $}}}
  mode: {set: {AzureManagedMachinePool: {/spec/mode: $}}}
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
unsuitableDefaults: [CI_RG, USER_IDENTITY]
furtherPools:
  AzureManagedMachinePool: {/spec/name: $, /spec/mode: User}
managedPools:
  zones: {AzureManagedMachinePool: {/spec/availabilityZones: $}}
  autoscaling: {AzureManagedMachinePool: {/spec/scaling: {minSize: $.min, maxSize: $.max}}}
ipv4Only: true
serviceLoadBalancers: true
errors:
  - says: AADSTS[0-9]+|InvalidAuthenticationTokenTenant|NamespaceNotAllowedByIdentity
    remedy: check `platform.azure.tenantID`, `clientID` and `clientSecret`
  - says: AuthorizationFailed|SubscriptionNotFound
    remedy: check `platform.azure.subscriptionID`, and that `clientID` has the role Contributor there
  - says: azure-identity-token|no token file specified
    remedy: this plane has no workload identity, so set `platform.azure.clientSecret`
  - says: FailedIdentityOperation
    remedy: check `platform.azure.machineIdentity`
  - says: (Gallery|Platform)ImageNotFound
    remedy: choose a `kubernetesVersion` that the image gallery has, or name an image in `patches`
  - says: QuotaExceeded|exceeding approved .{1,80} quota|PublicIPCountLimitReached
    remedy: raise the quota, or lower a pool's `replicas` or `platform.azure.type`
  - says: resource sku with name .* not found in location|SkuNotAvailable|LocationNotAvailableForResource
    remedy: check the pool's `platform.azure.type`, and `platform.azure.region`
# AKS creates a cluster and its first pool together.
infrastructurePools: [AzureManagedMachinePool, AzureASOManagedMachinePool]
hosted:
  AzureCluster: {/spec/controlPlaneEnabled: false}
