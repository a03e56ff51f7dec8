extends: [../../base/aws.yaml, ../../base/prod.yaml]
metadata: {name: prod-us, labels: {region: us}}
platform: {aws: {region: us-east-2}}
