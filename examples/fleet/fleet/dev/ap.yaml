extends: [../../base/aws.yaml, ../../base/dev.yaml]
metadata: {name: dev-ap, labels: {region: ap}}
platform: {aws: {region: ap-southeast-2}}
