# Validated against the provider's CRDs; never run on OpenStack.
#   export OPENSTACK_CLOUD_YAML_B64=$(base64 -w0 clouds.yaml)
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 3
  platform:
    openstack: {type: m1.large}
compute:
  - name: worker
    replicas: 3
    platform:
      openstack:
        type: m1.xlarge
        zones: [nova]
        rootVolume: {size: 50, type: ssd}
networking:
  machineNetwork: [{cidr: 10.6.0.0/24}]
platform:
  openstack:
    cloud: mycloud
    externalNetwork: public
    externalDNS: [192.0.2.53]
    clusterOSImage: ubuntu-2404-kube-v1.34.3
template: {version: v0.14.7}
variables:
  OPENSTACK_CLOUD_YAML_B64: {fromEnv: OPENSTACK_CLOUD_YAML_B64}
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
  - {preset: storage}
