# A hosted control plane with a cloud controller beside it. docs/how-to/addons.md explains it, and adds a CNI.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 2
  hosted: {}
platform:
  none: {}
addons:
  - name: cloud-rights
    manifests: [rights.yaml]
  - name: cloud-controller
    target: management
    chart: cloud-controller
    images: images.yaml
    dependsOn: [cloud-rights]
    values:
      cluster: ${cluster.name}
      token: {fromEnv: CLOUD_TOKEN}
    secrets:
      - {name: "${cluster.name}-cloud-kubeconfig", type: kubeconfig, user: cloud-controller-manager}
