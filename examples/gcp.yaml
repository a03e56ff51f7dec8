# Validated against the provider's CRDs; never run on Google Cloud.
# On the embedded plane, the provider also needs GCP_B64ENCODED_CREDENTIALS in the environment.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 3
  platform:
    gcp: {type: n2-standard-4}
compute:
  - name: worker
    replicas: 3
    zones: [europe-west1-b, europe-west1-c, europe-west1-d]
    platform:
      gcp: {type: n2-standard-8}
networking:
  machineNetwork: [{cidr: 10.0.0.0/16}]
platform:
  gcp:
    projectID: my-project
    region: europe-west1
    defaultMachinePlatform:
      image: projects/my-project/global/images/cluster-api-ubuntu-2404-v1-34-3
template: {version: v1.12.0}
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
  - {preset: storage}
