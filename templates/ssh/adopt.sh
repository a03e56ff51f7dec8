# shellcheck shell=sh disable=SC2154
# Reading a node that another tool has set up. Only `mark_adopted` changes it.

# show_file NAME PATH: prints a file in base64, with its mode and its path.
show_file() { [ ! -f "$2" ] || echo "$1=$(stat -L -c %a "$2") $(base64 -w 0 <"$2") $2"; }

show_files() {
  for place; do
    [ ! -e "$place" ] || find -L "$place" -type f -size -512k | while read -r path; do show_file file "$path"; done
  done
}

inspect() {
  has ctr || echo lacks=ctr
  show_file flags "$kubelet_flags"
  show_file kubelet_config /var/lib/kubelet/config.yaml
  [ ! -e /etc/kubernetes/kubelet.env ] || echo kubespray=true
  for path in /etc/kubernetes/manifests/*; do show_file manifest "$path"; done
  [ -e /etc/kubernetes/manifests/kube-apiserver.yaml ] || return 0
  for name in ca.crt ca.key front-proxy-ca.crt front-proxy-ca.key etcd/ca.crt etcd/ca.key sa.pub sa.key; do
    show_file "$name" "$(pki)/$name"
  done
  echo "configuration=$(kubectl --kubeconfig /etc/kubernetes/admin.conf --cache-dir /dev/null --request-timeout 20s --namespace kube-system \
    get configmap kubeadm-config --output 'jsonpath={.data.ClusterConfiguration}' | base64 -w 0)"
}

# manifest_changes VERSION: the flags that differ between the static pods and what kubeadm would write.
manifest_changes() {
  changes=$(kubeadm upgrade diff "$1")
  printf '%s\n' "$changes" | sed -n 's/^- *- \(--.*\)/dropped=\1/p; s/^+ *- \(--.*\)/added=\1/p'
}

mark_adopted() {
  : >"$state/adopted"
  finish_preparing
}
