extends: [../../base/aws.yaml, ../../base/staging.yaml]
metadata: {name: staging-eu, labels: {region: eu}}
platform: {aws: {region: eu-west-1}}
