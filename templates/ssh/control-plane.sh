# shellcheck shell=sh disable=SC2154
# A control plane's certificates and containers, and its member of etcd.

# The folder of the certificates. Kubespray has its own.
pki() {
  authority=$(cat /etc/kubernetes/*/kube-apiserver.yaml 2>/dev/null | sed -n 's/^ *- --service-account-key-file=//p' | head -n 1)
  dirname "${authority:-/etc/kubernetes/pki/sa.pub}"
}

call_etcd() {
  keys=$(pki)/etcd
  curl --silent --fail --max-time 10 --noproxy 127.0.0.1 --cacert "$keys/ca.crt" --cert "$keys/healthcheck-client.crt" \
    --key "$keys/healthcheck-client.key" --data "$2" "https://127.0.0.1:2379/v3/$1"
}

# leave_etcd TOKEN: a control plane whose join has stopped halfway may have a vote, which the others must not wait for.
leave_etcd() {
  manifest=/etc/kubernetes/manifests/etcd.yaml
  is_claimed_by "$1" && grep -qs initial-cluster-state=existing "$manifest" && [ -e /var/lib/etcd/member ] || return 0
  hold "$1"
  install_packages curl
  remedy="make sure that the other hosts' etcd has no member of this name, and then delete $manifest here"
  member=$(call_etcd maintenance/status '{}') || fail "its etcd does not answer; $remedy"
  id=$(echo "$member" | sed 's/.*"member_id":"\([0-9]*\)".*/\1/')
  case $member in
    *'"isLearner":true'*) ;;
    *) call_etcd cluster/member/remove "{\"ID\": \"$id\"}" >/dev/null || fail "it cannot leave etcd; $remedy" ;;
  esac
  rm "$manifest"
}

# Prints the certificates that `kubeadm certs renew` is responsible for, each in base64 and without its key.
certificates() {
  [ ! -e "$state/jobs/renew.sh" ] || echo renewing=true
  folder=$(pki)
  for name in apiserver apiserver-etcd-client apiserver-kubelet-client front-proxy-client etcd/healthcheck-client etcd/peer etcd/server; do
    [ ! -e "$folder/$name.crt" ] || echo "certificate=pki/$name.crt $(base64 -w 0 <"$folder/$name.crt")"
  done
  for name in admin super-admin controller-manager scheduler; do
    [ ! -e "/etc/kubernetes/$name.conf" ] || sed -n "s/^ *client-certificate-data: */certificate=$name.conf /p" "/etc/kubernetes/$name.conf"
  done
}

running_containers() {
  tasks=$(ctr --namespace k8s.io tasks list --quiet)
  ctr --namespace k8s.io containers list --quiet \
    "labels.\"io.kubernetes.container.name\"==$1,labels.\"io.kubernetes.pod.namespace\"==kube-system" | grep -Fx "$tasks" || true
}

# The kubelet starts each container again, with the new files. No manifest moves, so a reboot at any point does no harm.
restart_containers() {
  for name in kube-controller-manager kube-scheduler kube-apiserver "$@"; do
    for container in $(running_containers "$name"); do
      ctr --namespace k8s.io tasks kill --signal SIGKILL "$container" || true
    done
  done
}

renew_certificates() {
  kubeadm certs renew all
  restart_containers etcd
  until_control_plane_up
}

until_control_plane_up() {
  waited=0
  until is_control_plane_up; do
    [ $((waited += 1)) -le 400 ] || fail "its control plane is not back; see whether its kubelet runs"
  done
}

is_control_plane_up() {
  sleep 1
  for name in kube-controller-manager kube-scheduler; do [ -n "$(running_containers "$name")" ] || return 1; done
  kubectl --kubeconfig /etc/kubernetes/admin.conf --cache-dir /dev/null --server https://127.0.0.1:6443 --tls-server-name kubernetes \
    --request-timeout 5s get --raw /readyz >/dev/null 2>&1
}
