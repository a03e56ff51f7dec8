# As .gitlab-ci.yml, with a nightly pipeline schedule. The runner needs ctl and jq, and sops if the files use it.
# CTL_PASSPHRASE, SOPS_AGE_KEY and the credentials for AWS are masked CI/CD variables.
variables:
  SOAK: 10m
  AWS_REGION: eu-west-1

plan:
  stage: build
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script: ctl provision -f fleet --recursive --waves stage=dev,staging,prod --diff --save-plan plan.json --markdown plan.md
  artifacts: {when: always, expose_as: plan, paths: [plan.md, plan.json]}

apply:
  stage: deploy
  # Somebody starts it after reading the plan of the first job.
  rules: [{if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH, when: manual}]
  needs: [plan]
  resource_group: clusters
  script: ./provision.sh fleet --recursive --waves stage=dev,staging,prod --soak "$SOAK" --plan plan.json
  artifacts:
    when: always
    # Not all of clusters/, which holds credentials.
    paths: [result.json, metrics.prom, clusters/*/gather.tar.gz]

backup:
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule"}]
  script: ctl backup create -f fleet --recursive

status:
  stage: .post
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule", when: always}]
  script: ctl status -f fleet --recursive
