# Validated against the provider's CRDs; never run on Hetzner. It takes the API token from HCLOUD_TOKEN.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 3
  platform:
    hetzner: {type: cpx32}
compute:
  - name: worker
    replicas: 3
    platform:
      hetzner: {type: cpx42}
networking:
  machineNetwork: [{cidr: 10.0.0.0/16}]
platform:
  hetzner: {region: fsn1, sshKeyName: ci}
template: {flavor: hcloud-network, version: v1.1.8}
# The template names this Secret but does not hold it.
manifests: [token.yaml]
variables:
  HCLOUD_TOKEN: {fromEnv: HCLOUD_TOKEN}
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
  - {preset: storage}
