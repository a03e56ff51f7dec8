extends: [../../base/aws.yaml, ../../base/dev.yaml]
metadata: {name: dev-eu, labels: {region: eu}}
platform: {aws: {region: eu-west-1}}
