cluster:
  apiVIPs.0: &address {variables: [CONTROL_PLANE_ENDPOINT_IP]}
  apiVIP: *address
  vcenters.0.server: &server {variables: [VSPHERE_SERVER]}
  vcenters.0.port: {only: "443"}
  vcenters.0.user: {variables: [VSPHERE_USERNAME]}
  vcenters.0.password: {variables: [VSPHERE_PASSWORD]}
  vcenters.0.datacenters.0: &datacenter {variables: [VSPHERE_DATACENTER]}
  failureDomains.0.server: *server
  failureDomains.0.topology.datacenter: *datacenter
  failureDomains.0.topology.datastore: {variables: [VSPHERE_DATASTORE]}
  failureDomains.0.topology.folder: {variables: [VSPHERE_FOLDER]}
  failureDomains.0.topology.networks.0: {variables: [VSPHERE_NETWORK]}
  failureDomains.0.topology.template: {variables: [VSPHERE_TEMPLATE]}
  failureDomains.0.topology.resourcePool: {variables: [VSPHERE_RESOURCE_POOL]}
  failureDomains.0.topology.computeCluster: {variables: [VSPHERE_RESOURCE_POOL], suffix: /Resources, yields: true}
  # They name the tags that OpenShift spreads machines by, and one failure domain leaves nothing to spread.
  failureDomains.0.name: {ignored: true}
  failureDomains.0.region: {ignored: true}
  failureDomains.0.zone: {ignored: true}
  loadBalancer.type: {only: OpenShiftManagedDefault}
  ingressVIPs: {ignored: true}
  ingressVIP: {ignored: true}
# The network exists already; OpenShift only picks node addresses by it.
machineNetwork: {ignored: true}
sshKey: VSPHERE_SSH_AUTHORIZED_KEY
machine:
  template: {variables: [VSPHERE_TEMPLATE]}
  cpus: {set: {VSphereMachine: {/spec/numCPUs: $}}}
  coresPerSocket: {set: {VSphereMachine: {/spec/numCoresPerSocket: $}}}
  memoryMB: {set: {VSphereMachine: {/spec/memoryMiB: $}}}
  # A linked clone keeps the size of its source's disk.
  osDisk.diskSizeGB: {set: {VSphereMachine: {/spec/diskGiB: $, /spec/cloneMode: fullClone}}}
defaults:
  CLUSTER_CLASS_NAME: template
  CPI_IMAGE_K8S_VERSION: ${KUBERNETES_VERSION%.*}.0
optional: [VSPHERE_FOLDER, VSPHERE_STORAGE_POLICY]
# It names the cloud controller's version.
privateConfigMaps: [cpi-manifests]
errors:
  - says: Login failure|incorrect user name or password|Permission to perform this operation was denied|NoPermission
    remedy: check `platform.vsphere.vcenters[0].user` and `platform.vsphere.vcenters[0].password`
  - says: thumbprint does not match
    remedy: check `variables.VSPHERE_TLS_THUMBPRINT`
  - says: unable to find template by name.*(not found|resolves to multiple)
    remedy: check `platform.vsphere.failureDomains[0].topology.template`, or the pool's `platform.vsphere.template`
  - says: Insufficient (disk space|resources|capacity)
    remedy: make room in vCenter, or lower a pool's `replicas`, `cpus`, `memoryMB` or `osDisk.diskSizeGB`
  - says: (failed to find datacenter|unable to (get|find) (folder|resource pool|datastore|network)).*(not found|resolves to multiple)
    remedy: check that name under `platform.vsphere.failureDomains[0].topology`
