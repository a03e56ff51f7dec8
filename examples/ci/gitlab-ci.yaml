# As .gitlab-ci.yml, in a repository with bundle.yaml, fleet/ and a copy of provision.sh.
# The runner needs ctl and jq. KUBECONFIG is a CI/CD variable of type File.
diff:
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event"}]
  script: ctl provision -f fleet --bundle bundle.yaml --diff --exit-code
  # Changes show as a warning.
  allow_failure: {exit_codes: [10]}

provision:
  rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]
  resource_group: clusters
  script: ./provision.sh fleet --bundle bundle.yaml
  artifacts:
    when: always
    # Not all of clusters/, which holds admin kubeconfigs.
    paths: [result.json, metrics.prom, clusters/*/gather.tar.gz]
