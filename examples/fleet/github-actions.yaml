# As .github/workflows/clusters.yaml. The runner needs ctl, jq and gh, and sops if the files use it.
# Give the environment `clusters` required reviewers, who read the plan in the summary of the run.
name: clusters
on:
  pull_request:
  push: {branches: [main]}
  schedule: [{cron: "17 2 * * *"}]
permissions: {contents: read}
concurrency: {group: "clusters-${{ github.event_name }}-${{ github.ref }}", cancel-in-progress: false}
# The passphrase opens the clusters' credentials, so do not run this for pull requests from people you do not trust.
env:
  SOAK: 10m
  CTL_PASSPHRASE: ${{ secrets.CTL_PASSPHRASE }}
  SOPS_AGE_KEY: ${{ secrets.SOPS_AGE_KEY }}
  AWS_REGION: eu-west-1
  AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
  AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
  AWS_B64ENCODED_CREDENTIALS: ${{ secrets.AWS_B64ENCODED_CREDENTIALS }}
jobs:
  plan:
    if: github.event_name != 'schedule'
    runs-on: self-hosted
    permissions: {contents: read, pull-requests: write}
    steps:
      - uses: actions/checkout@v4
      - run: ctl provision -f fleet --recursive --waves stage=dev,staging,prod --diff --save-plan plan.json --markdown plan.md
      - run: cat plan.md >>"$GITHUB_STEP_SUMMARY"
        if: always()
      - run: gh pr comment "$PULL_REQUEST" --body-file plan.md --edit-last --create-if-none
        if: always() && github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.number }}
      - uses: actions/upload-artifact@v4
        with: {name: plan, path: plan.json}
  apply:
    if: github.event_name == 'push'
    needs: plan
    environment: clusters
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: plan}
      - run: ./provision.sh fleet --recursive --waves stage=dev,staging,prod --soak "$SOAK" --plan plan.json
      # Not all of clusters/, which holds credentials.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: clusters
          path: |
            result.json
            metrics.prom
            clusters/*/gather.tar.gz
  nightly:
    if: github.event_name == 'schedule'
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - run: ctl backup create -f fleet --recursive
      - run: ctl status -f fleet --recursive
        if: always()
