# A KubeadmControlPlane and a MachineDeployment on the docker provider's in-memory backend, which simulates machines.
# The simulated API is at the provider's pod address; from a host that cannot reach pods, run this with --wait machines.
apiVersion: v1
metadata: {name: kubeadm, namespace: kubeadm}
kubernetesVersion: v1.34.3
controlPlane: {replicas: 1}
compute:
  - {name: worker, replicas: 2}
platform:
  docker: {}
manifests: [cluster.yaml]
