metadata:
  labels: {stage: staging}
compute:
  - {name: general, replicas: 3}
