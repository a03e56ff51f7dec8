#!/bin/sh
# What ctl does on a host, as root. It sends this file on standard input, followed by calls of these functions.
set -eu
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C HOME=/root
umask 022
cd /

state=/var/lib/ctl
# Kubernetes fills these. A host is claimed only if they hold no file, so all that is in them later is the cluster's.
data_folders="/etc/kubernetes /etc/cni/net.d /opt/cni/bin /var/lib/kubelet /var/lib/etcd /var/lib/containerd /var/lib/cni
  /var/log/pods /var/log/containers /run/kubeadm /run/cluster-api /run/containerd"
# Network plugins make these, and one that is left over stands in the next node's way.
plugin_links="cni0 flannel.1 cilium_host cilium_vxlan vxlan.calico"

fail() {
  echo "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# facts VIRTUAL_IP ENDPOINT_NAME PATH...: prints `name=value` lines, and changes nothing. ctl would write the paths.
facts() {
  virtual_ip=$1 endpoint=$2
  shift 2
  echo "time=$(date +%s)"
  echo "architecture=$(uname -m)"
  echo "cpus=$(nproc)"
  read -r name </proc/sys/kernel/hostname && echo "hostname=$name"
  if [ -r /etc/machine-id ] && read -r id </etc/machine-id; then echo "machine_id=$id"; fi
  # shellcheck source=/dev/null
  [ ! -r /etc/os-release ] || (. /etc/os-release && echo "system=${ID:-} ${ID_LIKE:-}")
  while read -r key amount _; do
    case $key in MemTotal:) echo "memory=$amount" ;; SwapTotal:) echo "swap=$amount" ;; esac
  done </proc/meminfo
  # 0A is the state of a socket that listens.
  sed -n 's/^ *[0-9]*: [0-9A-F]*:\([0-9A-F]*\) [0-9A-F:]* 0A .*/port=\1/p' /proc/net/tcp /proc/net/tcp6 2>/dev/null || true
  for tool in systemctl ip modprobe sysctl find xargs flock setsid sha256sum base64; do has "$tool" || echo "lacks=$tool"; done
  [ -z "$virtual_ip" ] || echo "route=$(ip -o route get "$virtual_ip" 2>&1)"

  if [ -e "$state/claim" ]; then
    read -r claim cluster <"$state/claim"
    printf 'claim=%s\ncluster=%s\n' "$claim" "$cluster"
    [ ! -e "$state/prepared" ] || echo "prepared=true"
    outcome bootstrap 0
    certificates
    return
  fi
  [ -z "$endpoint" ] || getent hosts "$endpoint" >/dev/null || echo "unresolved=$endpoint"
  [ ! -e /run/firewalld/firewalld.pid ] && [ ! -e /run/firewalld.pid ] || echo firewall=firewalld
  ! grep -qs '^ENABLED=yes' /etc/ufw/ufw.conf || echo firewall=ufw
  for program in containerd kubelet; do ! has "$program" || echo "occupied=$(command -v "$program")"; done
  for path; do [ ! -e "$path" ] || echo "occupied=$path"; done
  for folder in $data_folders; do
    [ ! -e "$folder" ] || [ -z "$(find "$folder/" ! -type d -print -quit)" ] || echo "occupied=$folder"
  done
}

# claim TOKEN CLUSTER: marks the host as a machine's, unless it is another's. Standard input releases it by hand.
claim() {
  install -d -m 700 "$state"
  draft=$(mktemp -p "$state")
  echo "$1 $2" >"$draft"
  # A link fails if its name is taken, so of two clusters only one can win.
  ln "$draft" "$state/claim" 2>/dev/null || true
  rm "$draft"
  hold "$1"
  cat >"$state/reset"
  mkdir -p "$state/files" "$state/jobs" "$state/uploads"
  if [ ! -e "$state/links" ]; then
    for folder in $data_folders; do note_missing "$folder"; done
    ip -o link show >"$state/links"
  fi
}

is_claimed_by() { [ "$(cut -d ' ' -f 1 "$state/claim" 2>/dev/null)" = "$1" ]; }

# hold TOKEN: waits for what an interrupted run may have left at work here.
hold() {
  is_claimed_by "$1" || fail "it is not marked as this machine's, in $state/claim"
  exec 9>"$state/lock"
  flock 9
}

# Notes a folder and those above it, as far as they do not exist yet.
note_missing() {
  missing=$1
  while [ ! -e "$missing" ]; do
    echo "$missing" >>"$state/folders"
    missing=$(dirname "$missing")
  done
}

# put PATH MODE OWNER [append]: writes standard input to a file, so that `release` can undo it.
put() {
  path=$(readlink -m "$1")
  entry=$state/files/$(printf %s "$path" | sha256sum | cut -c 1-32)
  if [ ! -e "$entry/path" ]; then
    mkdir -p "$entry"
    [ ! -e "$path" ] || cp -p "$path" "$entry/before"
    printf %s "$path" >"$entry/path"
  fi
  note_missing "$(dirname "$path")"
  mkdir -p "$(dirname "$path")"
  install -m 600 /dev/null "$path.ctl-new"
  if [ "${4:-}" = append ] && [ -e "$path" ]; then cat "$path" >"$path.ctl-new"; fi
  cat >>"$path.ctl-new"
  chown -- "$3" "$path.ctl-new"
  chmod "$2" "$path.ctl-new"
  sha256sum <"$path.ctl-new" >>"$entry/sums"
  mv -f "$path.ctl-new" "$path"
}

# install_program SHA256 PATH: an upload is named after the checksum that this host has found for it.
install_program() {
  [ -e "$state/uploads/$1" ] || fail "$2 did not arrive with the checksum $1"
  put "$2" 755 root:root <"$state/uploads/$1"
}

# Only what is missing, and only from the distribution's own repositories.
install_packages() {
  for package; do
    ! has "$package" || continue
    if has apt-get; then
      apt-get -q update && DEBIAN_FRONTEND=noninteractive apt-get -qy --no-install-recommends install "$package"
    else
      dnf -qy install "$package"
    fi >&2 || fail "cannot install $package; install it yourself"
    echo "$package" >>"$state/packages"
  done
}

# configure_runtime VERSION [PAUSE_IMAGE]: writes containerd's settings from standard input, and starts it.
configure_runtime() {
  pause=${2:-$(kubeadm config images list --kubernetes-version "$1" </dev/null | grep /pause:)}
  sed "s|PAUSE_IMAGE|$pause|" | put /etc/containerd/config.toml 644 root:root
  printf 'overlay\nbr_netfilter\n' | put /etc/modules-load.d/ctl.conf 644 root:root
  printf 'net.%s = 1\n' ipv4.ip_forward bridge.bridge-nf-call-iptables bridge.bridge-nf-call-ip6tables |
    put /etc/sysctl.d/99-ctl.conf 644 root:root
  modprobe -a overlay br_netfilter
  sysctl -q -e -p /etc/sysctl.d/99-ctl.conf
  systemctl daemon-reload
  systemctl enable containerd kubelet
  systemctl restart containerd
}

finish_preparing() {
  rm -f "$state"/uploads/*
  : >"$state/prepared"
}

# add_user NAME OPTION...: one that exists stays as it is. Standard input is its password's hash, if it has one.
add_user() {
  user=$1
  shift
  ! getent passwd "$user" >/dev/null || return 0
  echo "$user" >>"$state/users"
  useradd --create-home "$@" -- "$user"
  hash=$(cat)
  [ -z "$hash" ] || printf '%s:%s\n' "$user" "$hash" | chpasswd -e
}

add_group() { getent group "$1" >/dev/null || groupadd -- "$1"; }

# authorize NAME: adds the SSH keys on standard input to a user's.
authorize() {
  keys=$(getent passwd "$1" | cut -d : -f 6)/.ssh
  note_missing "$keys"
  [ -d "$keys" ] || install -d -m 700 -o "$1" "$keys"
  put "$keys/authorized_keys" 600 "$1" append
}

# Runs standard input as cloud-init runs its commands: as one script, which goes on after a command fails.
run_commands() {
  cat >"$state/commands"
  status=0
  sh "$state/commands" </dev/null || status=$?
  rm "$state/commands"
  return "$status"
}

# start JOB: runs standard input in the background, once, whatever becomes of the connection.
start() {
  job=$state/jobs/$1
  [ ! -e "$job.sh" ] || return 0
  cat >"$job.new"
  exec 8>"$job.lock"
  flock 8
  mv "$job.new" "$job.sh"
  # shellcheck disable=SC2016 # The inner shell expands these. It empties the script, which holds secrets.
  setsid sh -c 'echo $$ >"$0.pid"; sh "$0.sh" >"$0.log" 2>&1 8>&-; echo $? >"$0.new"; : >"$0.sh"; sync; mv "$0.new" "$0.result"' \
    "$job" </dev/null >/dev/null 2>&1 9>&- &
  exec 8>&-
}

# kubeadm prints the token that nodes join with.
without_tokens() { sed -E 's/[a-z0-9]{6}\.[a-z0-9]{16}/[redacted]/g'; }

# outcome JOB SECONDS: waits that long for it to end.
outcome() {
  job=$state/jobs/$1
  [ -e "$job.sh" ] || return 0
  if ! flock -w "$2" "$job.lock" true; then
    echo job=running
  elif [ ! -e "$job.result" ]; then
    printf 'job=failed\noutput=%s\n' "it was cut short, as by a reboot"
  elif [ "$(cat "$job.result")" = 0 ]; then
    echo job=succeeded
  else
    echo job=failed
    tail -n 15 "$job.log" | without_tokens | sed 's/^/output=/'
  fi
}

forget() { rm -f "$state/jobs/$1".*; }

logs() {
  for log in "$state"/jobs/*.log; do
    [ ! -e "$log" ] || { echo "==> $log" && tail -n 2000 "$log"; }
  done | without_tokens
  for unit in kubelet containerd ctl-virtual-ip; do
    echo "==> $unit"
    journalctl --no-pager --lines 2000 --unit "$unit" 2>&1 || true
  done
}

call_etcd() {
  keys=/etc/kubernetes/pki/etcd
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
  for name in apiserver apiserver-etcd-client apiserver-kubelet-client front-proxy-client etcd/healthcheck-client etcd/peer etcd/server; do
    [ ! -e "/etc/kubernetes/pki/$name.crt" ] || echo "certificate=pki/$name.crt $(base64 -w 0 <"/etc/kubernetes/pki/$name.crt")"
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
renew_certificates() {
  kubeadm certs renew all
  for name in kube-controller-manager kube-scheduler kube-apiserver etcd; do
    for container in $(running_containers "$name"); do
      ctr --namespace k8s.io tasks kill --signal SIGKILL "$container" || true
    done
  done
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

stop_everything() {
  for lock in "$state"/jobs/*.lock; do
    [ ! -e "$lock" ] || flock -n "$lock" true || kill -s KILL -- "-$(cat "${lock%.lock}.pid")" || true
  done
  for unit in ctl-virtual-ip kubelet containerd; do
    [ ! -e "/etc/systemd/system/$unit.service" ] || systemctl disable --now "$unit"
  done
  # The containers outlive containerd, which may be too broken to end them.
  for container in /run/containerd/runc/k8s.io/*; do
    [ ! -e "$container" ] || runc --root "${container%/*}" delete --force "${container##*/}" || [ ! -e "$container" ]
  done
  find /proc -maxdepth 2 -name exe -lname '/usr/local/bin/containerd-shim-runc-v2*' 2>/dev/null | cut -d / -f 3 |
    while read -r shim; do kill -s KILL "$shim" || true; done
}

# The mount points below a folder, the deepest first.
mounts_below() { cut -d ' ' -f 2 /proc/self/mounts | grep "^$(readlink -m "$1")/" | sort -r; }

empty_data_folders() {
  for namespace in /run/netns/cni-*; do [ ! -e "$namespace" ] || ip netns delete "${namespace##*/}"; done
  for folder in $data_folders; do
    [ -d "$folder" ] || continue
    mounts_below "$folder" | while read -r point; do umount --lazy "$(printf %b "$point")" || true; done
    # A pod's volume is somebody's data.
    [ -z "$(mounts_below "$folder")" ] || fail "$(mounts_below "$folder" | head -n 1) is still mounted; unmount it"
    find "$folder/" -xdev -mindepth 1 ! -name lost+found -delete
  done
}

# A file that somebody has changed since stays.
undo_files() {
  for entry in "$state"/files/*; do
    [ -e "$entry/path" ] || continue
    path=$(cat "$entry/path")
    rm -f "$path.ctl-new"
    if [ -e "$path" ] && ! grep -qsxF "$(sha256sum <"$path")" "$entry/sums"; then
      echo "kept=$path"
      [ ! -e "$entry/before" ] || { cp -p "$entry/before" "$path.before-ctl" && echo "kept=$path.before-ctl"; }
    elif [ -e "$entry/before" ]; then
      cp -p "$entry/before" "$path"
    else
      rm -f "$path"
    fi
    rm -r "$entry"
  done
}

listed() { [ ! -e "$state/$1" ] || sort -ru "$state/$1"; }

# release TOKEN: removes what ctl and the cluster have put here. The mark goes last, so a second try finds the rest.
release() {
  is_claimed_by "$1" || return 0
  hold "$1"
  stop_everything
  empty_data_folders
  undo_files
  systemctl daemon-reload
  for link in $plugin_links; do
    [ ! -e "$state/links" ] || grep -q " ${link}[:@]" "$state/links" || ip link delete "$link" 2>/dev/null || true
  done
  for user in $(listed users); do ! getent passwd "$user" >/dev/null || userdel -- "$user" || echo "kept=user $user"; done
  for package in $(listed packages); do
    # Neither takes along a package that has come to need this one.
    if has dpkg; then dpkg --purge "$package"; else rpm --erase "$package"; fi >&2 || echo "kept=package $package"
  done
  listed folders | while read -r folder; do rmdir "$folder" 2>/dev/null || true; done
  find "$state" -mindepth 1 -maxdepth 1 ! -name claim -exec rm -r {} +
  rm "$state/claim"
  rmdir "$state"
}
