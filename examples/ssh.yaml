# A cluster on four machines that you can reach with ssh. docs/platforms/ssh.md says what they need.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane: {replicas: 3}
compute: [{name: worker, replicas: 1}]
platform:
  ssh:
    virtualIP: 192.0.2.10
    user: admin
    hosts:
      - {address: 192.0.2.11, pool: control-plane}
      - {address: 192.0.2.12, pool: control-plane}
      - {address: 192.0.2.13, pool: control-plane}
      - {address: 192.0.2.14, pool: worker}
addons:
  - {preset: cilium}
  - {preset: load-balancer, addresses: [192.0.2.200-192.0.2.219]}
  - {preset: storage}
