# What every cluster has, on any platform.
apiVersion: v1
kubernetesVersion: v1.34.3
# Each cluster's state goes in a folder of its name.
state: s3://my-bucket/clusters
backup: {to: "s3://my-bucket/backups", keep: 7, maxAge: 26h}
addons:
  - {name: settings, manifests: [../addons/settings.yaml]}
