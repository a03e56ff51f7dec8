# Validated against the provider's CRDs and webhooks; never run on Azure. It takes the secret from AZURE_CLIENT_SECRET.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 3
  platform:
    azure: {type: Standard_D4s_v5}
compute:
  - name: worker
    replicas: 3
    zones: ["1", "2", "3"]
    platform:
      azure: {type: Standard_D8s_v5}
networking:
  machineNetwork: [{cidr: 10.20.0.0/16}]
platform:
  azure:
    region: westeurope
    subscriptionID: 00000000-0000-0000-0000-000000000001
    tenantID: 00000000-0000-0000-0000-000000000002
    clientID: 00000000-0000-0000-0000-000000000003
    clientSecret: {fromEnv: AZURE_CLIENT_SECRET}
template: {version: v1.26.0}
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
  - {preset: storage}
