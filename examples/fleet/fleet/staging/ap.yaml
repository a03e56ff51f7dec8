extends: [../../base/aws.yaml, ../../base/staging.yaml]
metadata: {name: staging-ap, labels: {region: ap}}
platform: {aws: {region: ap-southeast-2}}
