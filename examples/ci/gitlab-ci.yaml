# As .gitlab-ci.yml, in a repository with bundle.yaml, fleet/ and a copy of provision.sh.
# The runner needs ctl and jq. Each file in fleet/ says `management: self` or `management: embedded`.
# --management keeps a kubeconfig that the runner happens to have from deciding where a cluster is made.
# CTL_PASSPHRASE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY are masked CI/CD variables.
variables:
  STATE: s3://my-bucket/clusters
  AWS_REGION: eu-west-1

plan:
  stage: build
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}, {if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]
  script: ctl provision -f fleet --state "$STATE" --management embedded --bundle bundle.yaml --diff --save-plan plan.json
  artifacts: {paths: [plan.json]}

provision:
  stage: deploy
  # Somebody starts it after reading the plan in the log of the first job.
  rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH, when: manual}]
  needs: [plan]
  resource_group: clusters
  script: ./provision.sh fleet --state "$STATE" --management embedded --bundle bundle.yaml --plan plan.json
  artifacts:
    when: always
    # Not all of clusters/, which holds credentials.
    paths: [result.json, metrics.prom, clusters/*/gather.tar.gz]
