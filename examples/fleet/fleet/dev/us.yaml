extends: [../../base/aws.yaml, ../../base/dev.yaml]
metadata: {name: dev-us, labels: {region: us}}
platform: {aws: {region: us-east-2}}
