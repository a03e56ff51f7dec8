#!/bin/sh
# Runs helm, apart from the user's settings for it. Arguments: a scratch folder, helm, and helm's own.
# Standard input has the values on one line, and then the manifest for post-render.sh, so that no secret is in a file.
set -eu
folder=$1
shift

# These would lead to another cluster, another user or another store of releases.
unset HELM_KUBEAPISERVER HELM_KUBEASGROUPS HELM_KUBEASUSER HELM_KUBECAFILE HELM_KUBECONTEXT
unset HELM_KUBEINSECURE_SKIP_TLS_VERIFY HELM_KUBETLS_SERVER_NAME HELM_KUBETOKEN HELM_DRIVER HELM_DEBUG
export KUBECONFIG="$folder/kubeconfig" KUBECACHEDIR="$folder/cache" HELM_PLUGINS="$folder/plugins"

IFS= read -r values
exec 3<&0 4>&1
printf '%s\n' "$values" | "$@" || [ -e "$HELM_PLUGINS/stopped" ]
