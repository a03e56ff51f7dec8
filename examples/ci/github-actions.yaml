# As .github/workflows/clusters.yaml, in a repository with bundle.yaml, fleet/ and a copy of provision.sh.
# The runner needs ctl and jq. Each file in fleet/ says `management: self` or `management: embedded`.
# --management keeps a kubeconfig that the runner happens to have from deciding where a cluster is made.
# Give the environment `clusters` required reviewers, who read the plan in the log of the first job.
name: clusters
on:
  pull_request:
  push: {branches: [main]}
permissions: {contents: read}
concurrency: {group: "clusters-${{ github.ref }}", cancel-in-progress: false}
# The passphrase opens the clusters' credentials, so do not run this for pull requests from people you do not trust.
env:
  STATE: s3://my-bucket/clusters
  CTL_PASSPHRASE: ${{ secrets.CTL_PASSPHRASE }}
  AWS_REGION: eu-west-1
  AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
  AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
jobs:
  plan:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: ctl provision -f fleet --state "$STATE" --management embedded --bundle bundle.yaml --diff --save-plan plan.json
      - uses: actions/upload-artifact@v4
        with: {name: plan, path: plan.json}
  provision:
    if: github.event_name == 'push'
    needs: plan
    environment: clusters
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan}
      - run: ./provision.sh fleet --state "$STATE" --management embedded --bundle bundle.yaml --plan plan.json
      # Not all of clusters/, which holds credentials.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: clusters
          path: |
            result.json
            metrics.prom
            clusters/*/gather.tar.gz
