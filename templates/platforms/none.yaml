unavailable: >-
  it names no provider to make machines; replace it with `local: {}` or an infrastructure provider, or add `manifests`
  with the cluster's objects, or add `controlPlane.hosted` and join nodes by hand
