# Validated against the provider's CRDs; never run on AWS.
extends: [common.yaml]
management: embedded
providers: [cluster-api:v1.13.5, bootstrap-kubeadm:v1.13.5, control-plane-kubeadm:v1.13.5, infrastructure-aws:v2.11.1]
template: {version: v2.11.1}
controlPlane:
  replicas: 3
  platform: {aws: {type: m6i.large}}
compute:
  - name: general
    platform: {aws: {type: m6i.xlarge}}
networking:
  clusterNetwork: [{cidr: 10.128.0.0/14}]
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
# The provider takes AWS_B64ENCODED_CREDENTIALS from the environment. To keep it in git instead:
# variables:
#   AWS_B64ENCODED_CREDENTIALS: {fromSops: {file: ../secrets.sops.yaml, key: aws.credentials}}
