extends: [../../base/aws.yaml, ../../base/prod.yaml]
metadata: {name: prod-ap, labels: {region: ap}}
platform: {aws: {region: ap-southeast-2}}
