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
  image: {variables: [OPENSTACK_IMAGE_NAME, FLATCAR_IMAGE_NAME]}
  rootVolume.size: {set: {OpenStackMachine: {/spec/rootVolume/sizeGiB: $}}}
  rootVolume.type: &volumeType {set: {OpenStackMachine: {/spec/rootVolume/type: $}}}
  rootVolume.types.0: *volumeType
  additionalSecurityGroupIDs: {set: {OpenStackMachine: {/spec/securityGroups: {$each: {id: $}}}}}
optional: [OPENSTACK_CLOUD_CACERT_B64, OPENSTACK_DNS_NAMESERVERS, OPENSTACK_FAILURE_DOMAIN, OPENSTACK_SSH_KEY_NAME]
internal: {set: {OpenStackCluster: {/spec/disableAPIServerFloatingIP: true}}}
watches: [images.openstack.k-orc.cloud/v1alpha1/Image]
ipv4Only: true
serviceLoadBalancers: true
errors:
  - says: but got 401 instead|Authentication failed|auth option failed for cloud|credentials secret \S+ did not contain key|PolicyNotAuthorized
    remedy: check the clouds.yaml in `variables.OPENSTACK_CLOUD_YAML_B64`, and `platform.openstack.cloud`
  - says: (no|too many) images were found with the given image filter
    remedy: check `platform.openstack.clusterOSImage`, or the pool's `platform.openstack.image`
  - says: Quota exceeded for|OverQuota
    remedy: raise the quota, or lower a pool's `replicas` or `platform.openstack.type`
  - says: no flavors were found
    remedy: check the pool's `platform.openstack.type`
  - says: Invalid key_name provided
    remedy: check `platform.openstack.sshKeyName`
  - says: failed to get external network.*filter matched (no resources|more than one)
    remedy: check `platform.openstack.externalNetwork`
hosted:
  OpenStackCluster: {/spec/apiServerLoadBalancer: {enabled: false}, /spec/disableAPIServerFloatingIP: true}
