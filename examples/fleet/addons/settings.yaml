apiVersion: v1
kind: ConfigMap
metadata:
  name: ${cluster.name}-settings
data:
  logLevel: info
