# A control plane as pods of the kubeconfig's cluster, which needs nothing installed. Nodes join by hand:
#   ctl provision -f examples/hosted.yaml
#   ctl get join-command hosted
apiVersion: v1
metadata: {name: hosted}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 2
  hosted:
    service: {type: LoadBalancer}
    addons: {coreDNS: true, kubeProxy: true}
platform:
  none: {}
