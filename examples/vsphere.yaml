# Run against the vCenter simulator, and never on a real vSphere. It takes the password from VSPHERE_PASSWORD.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 3
  platform:
    vsphere: {cpus: 4, memoryMB: 16384}
compute:
  - name: worker
    replicas: 3
    platform:
      vsphere:
        cpus: 8
        memoryMB: 32768
        osDisk: {diskSizeGB: 120}
platform:
  vsphere:
    apiVIPs: [192.0.2.10]
    vcenters:
      - server: vcenter.example.test
        user: installer@vsphere.local
        password: {fromEnv: VSPHERE_PASSWORD}
        datacenters: [dc1]
    failureDomains:
      - topology:
          computeCluster: /dc1/host/cluster1
          datastore: /dc1/datastore/ssd
          networks: [vm-network]
          template: ubuntu-2404-kube-v1.34.3
sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIReplaceThisWithYourOwnPublicKey you@example.test
template: {version: v1.16.1}
variables:
  VSPHERE_TLS_THUMBPRINT: "00:11:22:33:44:55:66:77:88:99:AA:BB:CC:DD:EE:FF:00:11:22:33"
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
  - {preset: storage}
