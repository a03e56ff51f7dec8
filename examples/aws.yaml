# Run with the real provider against a simulator; never run on AWS.
# On the embedded plane, the provider also needs AWS_B64ENCODED_CREDENTIALS in the environment.
apiVersion: v1
metadata: {name: demo}
kubernetesVersion: v1.34.3
controlPlane:
  replicas: 3
  platform:
    aws: {type: m6i.large}
compute:
  - name: general
    replicas: 3
    platform:
      aws:
        type: m6i.xlarge
        zones: [us-west-2a, us-west-2b]
  - name: batch
    # On a management cluster, `autoscaling: {min: 1, max: 10}` and the preset `autoscaler` can size it.
    replicas: 1
    platform:
      aws:
        type: c7i.4xlarge
        rootVolume: {size: 200}
networking:
  machineNetwork: [{cidr: 10.0.0.0/16}]
  clusterNetwork: [{cidr: 10.128.0.0/14}]
  serviceNetwork: [172.30.0.0/16]
platform:
  aws:
    region: us-west-2
    userTags: {team: platform}
    defaultMachinePlatform:
      rootVolume: {size: 80, type: gp3}
template: {version: v2.11.1}
addons:
  - {preset: cilium}
  - {preset: cloud-controller}
  - {preset: storage}
