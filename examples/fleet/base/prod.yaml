metadata:
  labels: {stage: prod}
compute:
  - {name: general, replicas: 6}
deletionProtection: true
backup: {keep: 30}
