#!/bin/sh
# Gives a node that kubeadm joined the cluster's new CA, and a certificate from it. Its pods keep running.
#
#   ssh NODE sudo sh -s [NODE-NAME] <renew-node.sh
#
# shellcheck disable=SC2154
set -eu
umask 077
# SETTINGS
node=${1:-$(uname -n | tr '[:upper:]' '[:lower:]')}
etc=/etc/kubernetes current=/var/lib/kubelet/pki/kubelet-client-current.pem
old=$etc/old-kubelet-client.pem

# The kubelet asks for its next certificate with the present one.
[ -e "$old" ] || cp "$current" "$old"
printf %s "$certificate" >"$etc/pki/ca.crt"
cat >"$etc/bootstrap-kubelet.conf" <<END
apiVersion: v1
kind: Config
current-context: default
contexts: [{name: default, context: {cluster: default, user: default}}]
clusters: [{name: default, cluster: {server: "$server", certificate-authority: $etc/pki/ca.crt}}]
users: [{name: default, user: {client-certificate: $old, client-key: $old}}]
END
rm -f "$etc/kubelet.conf" "$current"
systemctl restart kubelet

tries=0
until [ -e "$current" ]; do
  [ $((tries += 1)) -le 120 ] || { echo "the kubelet got no certificate in 2 minutes; see its log" >&2 && exit 1; }
  sleep 1
done
rm "$old" "$etc/bootstrap-kubelet.conf"

# `ctl certs rotate-ca --finish` looks for this.
curl --fail --silent --show-error --output /dev/null --cacert "$etc/pki/ca.crt" --cert "$current" \
  --request PATCH --header 'Content-Type: application/merge-patch+json' \
  --data "{\"metadata\": {\"annotations\": {\"$annotation\": \"$hash\"}}}" "$server/api/v1/nodes/$node"
echo "Node $node has the new CA."
