# shellcheck shell=sh disable=SC2154
# Putting etcd back to a snapshot.

stop_control_plane() {
  mkdir -p /etc/kubernetes/stopped
  for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
    [ ! -e "/etc/kubernetes/manifests/$name.yaml" ] || mv "/etc/kubernetes/manifests/$name.yaml" /etc/kubernetes/stopped/
  done
  # 094B and 192B are the ports of etcd and the API server.
  waited=0
  while grep -qsE '^ *[0-9]+: [0-9A-F]+:(094B|192B) [0-9A-F:]+ 0A ' /proc/net/tcp /proc/net/tcp6; do
    [ $((waited += 1)) -le 180 ] || fail "its etcd or API server does not stop; see whether its kubelet runs"
    sleep 1
  done
}

# begin_restore WORD...: notes what the restore is of, until its jobs are forgotten.
begin_restore() {
  forget restore
  rm -f "$state"/uploads/*
  printf 'scope=%s\n' "$@" >"$state/jobs/restore.scope"
}

restore_progress() {
  [ ! -e "$state/jobs/restore.scope" ] || cat "$state/jobs/restore.scope"
  [ ! -e "$state/jobs/restore.switch.sh" ] && [ ! -e /etc/kubernetes/stopped/etcd.yaml ] || echo stopped=true
}

etcd_setting() { cat /etc/kubernetes/*/etcd.yaml 2>/dev/null | sed -n "s/^ *$1//p" | head -n 1; }

# A member serves its metrics even while it has no quorum. kubectl asks for them, as a host need not have curl.
etcd_state() {
  data=$(etcd_setting '- --data-dir=') urls=$(etcd_setting '- --listen-metrics-urls=')
  urls=${urls:-http://127.0.0.1:2381}
  case $(kubectl --kubeconfig /dev/null --cache-dir /dev/null --server "${urls%%,*}" --request-timeout 3s get --raw /metrics 2>/dev/null |
    sed -n 's/^etcd_server_has_leader //p') in
    1) echo etcd=has-leader ;;
    0) echo etcd=has-no-leader ;;
    *) if [ -d "${data:-/var/lib/etcd}/member/wal" ]; then echo etcd=stopped; else echo etcd=wiped; fi ;;
  esac
}

# Names the program of its etcd image that can restore a snapshot, if there is one.
restore_tools() {
  image=$(etcd_setting 'image: ')
  echo "image=$image"
  for tool in etcdutl etcdctl; do
    if ctr --namespace k8s.io run --rm "$image" "ctl-$tool-$(date +%s%N)" "$tool" snapshot restore --help 2>/dev/null | grep -q -e --bump-revision; then
      echo "tool=$tool"
      return
    fi
  done
}

# unpack_snapshot SHA256 BUMP TOOL: from an upload, makes the data of a new etcd whose only member is this host.
# The tool is a program of the etcd image, or the checksum of an etcdutl that has been uploaded too.
unpack_snapshot() {
  member=$(etcd_setting '- --name=') peer=$(etcd_setting '- --initial-advertise-peer-urls=')
  data=$(etcd_setting '- --data-dir=') stamp=$(date +%s) snapshot=$state/uploads/$1 tool=$3
  [ -n "$data" ] || fail "it has no etcd.yaml that names a data folder"
  mkdir -p "$data"
  rm -rf "$data/restored"
  set -- snapshot restore "$snapshot" --data-dir "$data/restored" --name "$member" --initial-cluster "$member=$peer" \
    --initial-advertise-peer-urls "$peer" --initial-cluster-token "restored-$stamp" --bump-revision "$2" --mark-compacted
  if [ -e "$state/uploads/$tool" ]; then
    chmod 700 "$state/uploads/$tool"
    "$state/uploads/$tool" "$@"
  else
    ctr --namespace k8s.io run --rm --mount "type=bind,src=$data,dst=$data,options=rbind:rw" \
      --mount "type=bind,src=$snapshot,dst=$snapshot,options=rbind:ro" "$(etcd_setting 'image: ')" "ctl-restore-$stamp" "$tool" "$@"
  fi
  rm -f "$state"/uploads/*
}

# The old data stays beside the new.
switch_to_snapshot() {
  data=$(etcd_setting '- --data-dir=')
  stop_control_plane
  if [ -e "$data/restored/member" ]; then
    [ ! -e "$data/member" ] || mv "$data/member" "$data/before-restore-$(date +%s)"
    mv "$data/restored/member" "$data/member"
    rm -r "$data/restored"
  fi
  mv /etc/kubernetes/stopped/*.yaml /etc/kubernetes/manifests/
  systemctl restart kubelet
}

# Gives a new host the files of a control plane, from the configuration on standard input. None of it starts yet,
# as a node that met an empty cluster would stop all its pods.
write_control_plane() {
  use_proxy
  config=$state/kubeadm.yaml
  (umask 077 && cat >"$config")
  for phase in preflight 'certs all' 'kubeconfig all' 'etcd local' 'control-plane all'; do
    # shellcheck disable=SC2086
    kubeadm init phase $phase --config "$config" </dev/null
  done
  stop_control_plane
  kubeadm init phase kubelet-start --config "$config" </dev/null
}

# finish_control_plane FLAG...: once the API answers, gives the node its role and the cluster's own kubelet settings.
finish_control_plane() {
  use_proxy
  systemctl restart kubelet
  kubeadm init phase mark-control-plane --config "$state/kubeadm.yaml"
  waited=0
  until [ -e /var/lib/kubelet/pki/kubelet-client-current.pem ] || [ $((waited += 1)) -gt 60 ]; do sleep 1; done
  kubeadm init phase kubelet-finalize all --config "$state/kubeadm.yaml"
  kubeadm upgrade node phase kubelet-config "$@"
  systemctl restart kubelet
}
