unavailable: >-
  Cluster API has no provider of this name; replace it with `metal3`, `tinkerbell-tinkerbell` or another provider for
  physical hosts, or add `manifests` with the cluster's objects
