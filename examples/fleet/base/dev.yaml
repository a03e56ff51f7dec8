metadata:
  labels: {stage: dev}
compute:
  - {name: general, replicas: 2}
controlPlane: {replicas: 1}
