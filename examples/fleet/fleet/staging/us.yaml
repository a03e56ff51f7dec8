extends: [../../base/aws.yaml, ../../base/staging.yaml]
metadata: {name: staging-us, labels: {region: us}}
platform: {aws: {region: us-east-2}}
