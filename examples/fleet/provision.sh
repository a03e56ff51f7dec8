#!/usr/bin/env bash
# Provisions from a CI job, and prints the path of each cluster's kubeconfig. It needs ctl and jq.
#
#   provision.sh INSTALL-CONFIG-OR-FOLDER --plan plan.json [flags of `ctl provision`]
#
# It leaves result.json and metrics.prom for the job to keep, and exits as ctl did.
set -euo pipefail

config=$1
shift
tries=${TRIES:-3}

for ((try = 1; ; try++)); do
  code=0
  ctl provision -f "$config" -o json --lock-timeout 5m --metrics-file metrics.prom "$@" >result.json || code=$?
  # A timeout (7) or a held lock (9) undoes nothing, and the same command goes on from there.
  [[ $code == [79] && $try -lt $tries ]] || break
  echo "Not finished after try $try of $tries; going on." >&2
done

# A fleet's result has a list of clusters, each with the fields of a single result.
each='(.clusters // [.])[]'
case $code in
  0) jq -r "$each | .kubeconfig // empty" result.json ;;
  2 | 3) echo "Fix the input, or save a new plan." >&2 ;;
  4 | 5 | 6 | 7) jq -r "$each | .archive // empty | \"The evidence is in \(.).\"" result.json >&2 ;;
  8) echo "Check the object store, or the management cluster and its kubeconfig." >&2 ;;
  11 | 12) echo "A wave did not stay healthy; see \`ctl status\`." >&2 ;;
esac
exit "$code"
