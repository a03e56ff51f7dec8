extends: [../../base/aws.yaml, ../../base/prod.yaml]
metadata: {name: prod-eu, labels: {region: eu}}
platform: {aws: {region: eu-west-1}}
