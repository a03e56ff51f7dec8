# As .github/workflows/clusters.yaml, in a repository with bundle.yaml, fleet/ and a copy of provision.sh.
# The runner needs ctl and jq, and a way to the management cluster.
name: clusters
on:
  pull_request:
  push: {branches: [main]}
permissions: {contents: read}
concurrency: {group: "clusters-${{ github.ref }}", cancel-in-progress: false}
jobs:
  provision:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Write the kubeconfig
        env: {CONTENT: "${{ secrets.MANAGEMENT_KUBECONFIG }}"}
        run: |
          (umask 077 && printf %s "$CONTENT" >"$RUNNER_TEMP/kubeconfig")
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >>"$GITHUB_ENV"
      - name: Show what would change
        if: github.event_name == 'pull_request'
        run: ctl provision -f fleet --bundle bundle.yaml --diff
      - name: Provision
        if: github.event_name == 'push'
        run: ./provision.sh fleet --bundle bundle.yaml
      # Not all of clusters/, which holds admin kubeconfigs.
      - uses: actions/upload-artifact@v4
        if: always() && github.event_name == 'push'
        with:
          name: clusters
          path: |
            result.json
            metrics.prom
            clusters/*/gather.tar.gz
