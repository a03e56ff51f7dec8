cluster:
  cloud: {variables: [OPENSTACK_CLOUD]}
  sshKeyName: {variables: [OPENSTACK_SSH_KEY_NAME]}
  clusterOSImage: {variables: [OPENSTACK_IMAGE_NAME, FLATCAR_IMAGE_NAME]}
  computeFlavor: {variables: [OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR, OPENSTACK_NODE_MACHINE_FLAVOR], yields: true}
  externalNetwork:
    variables: [OPENSTACK_EXTERNAL_NETWORK_NAME]
    replaces: [OPENSTACK_EXTERNAL_NETWORK_ID]
    set: {OpenStackCluster: {/spec/externalNetwork: {filter: {name: $}}}}
  externalDNS: {set: {OpenStackCluster: {/spec/managedSubnets/0/dnsNameservers: $}}}
  apiFloatingIP: &floating {set: {OpenStackCluster: {/spec/apiServerFloatingIP: $}}}
  lbFloatingIP: *floating
  apiVIPs.0: &fixed {set: {OpenStackCluster: {/spec/apiServerFixedIP: $}}}
  apiVIP: *fixed
  ingressFloatingIP: {ignored: true}
  ingressVIPs: {ignored: true}
  ingressVIP: {ignored: true}
machineNetwork: {set: {OpenStackCluster: {/spec/managedSubnets/0/cidr: $}}}
controlPlane:
  type: {variables: [OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR]}
  zones: {set: {OpenStackCluster: {/spec/controlPlaneAvailabilityZones: $}}}
compute:
  type: {variables: [OPENSTACK_NODE_MACHINE_FLAVOR]}
machine:
  rootVolume.size: {set: {OpenStackMachine: {/spec/rootVolume/sizeGiB: $}}}
  rootVolume.type: &volumeType {set: {OpenStackMachine: {/spec/rootVolume/type: $}}}
  rootVolume.types.0: *volumeType
  additionalSecurityGroupIDs: {set: {OpenStackMachine: {/spec/securityGroups: {$each: {id: $}}}}}
optional: [OPENSTACK_CLOUD_CACERT_B64, OPENSTACK_DNS_NAMESERVERS, OPENSTACK_FAILURE_DOMAIN, OPENSTACK_SSH_KEY_NAME]
hosted:
  OpenStackCluster: {/spec/apiServerLoadBalancer: {enabled: false}, /spec/disableAPIServerFloatingIP: true}
