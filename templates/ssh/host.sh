#!/bin/sh
# What ctl does on a host, as root. It sends this file and its neighbours on standard input, followed by calls of their functions.
# shellcheck disable=SC2034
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
plugin_folders="/var/lib/calico /var/log/calico /run/calico /run/cilium /run/flannel"
kubelet_flags=/var/lib/kubelet/kubeadm-flags.env

fail() {
  echo "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Whether another tool has set this host up. Its container runtime then stays that tool's, or the distribution's.
is_adopted() { [ -e "$state/adopted" ]; }

listed() { [ ! -e "$state/$1" ] || sort -ru "$state/$1"; }

checksum() { sha256sum | cut -c 1-64; }

# Programs on the host reach a registry as the bootstrap did.
use_proxy() {
  [ -e /etc/ctl/proxy.env ] || return 0
  set -a
  # shellcheck source=/dev/null
  . /etc/ctl/proxy.env
  set +a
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
    for folder in $data_folders $plugin_folders; do note_missing "$folder"; done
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

# Where the notes on a file are kept.
entry_of() { echo "$state/files/$(printf %s "$1" | checksum | cut -c 1-32)"; }

# Whether ctl has written a file, and somebody has changed it since.
is_edited() {
  [ -e "$(entry_of "$1")/path" ] && [ -e "$1" ] && ! grep -qsxF "$(sha256sum <"$1")" "$(entry_of "$1")/sums"
}

# put PATH MODE OWNER [append]: writes standard input to a file, so that `release` can undo it.
put() {
  path=$(readlink -m "$1")
  keep_previous "$path"
  entry=$(entry_of "$path")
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
  ! has restorecon || restorecon "$(dirname "$path")" "$path" || true
}

# undo_file PATH: takes back what `put` did. A file that somebody has changed since stays.
undo_file() {
  entry=$(entry_of "$1")
  [ -e "$entry/path" ] || return 0
  rm -f "$1.ctl-new"
  if is_edited "$1"; then
    echo "kept=$1"
    [ ! -e "$entry/before" ] || { cp -p "$entry/before" "$1.before-ctl" && echo "kept=$1.before-ctl"; }
  elif [ -e "$entry/before" ]; then
    cp -p --remove-destination "$entry/before" "$1"
  else
    rm -f "$1"
  fi
  rm -r "$entry"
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

keys_of() { echo "$(getent passwd "$1" | cut -d : -f 6)/.ssh"; }

# authorize NAME: adds the SSH keys on standard input to a user's.
authorize() {
  keys=$(keys_of "$1")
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
  cat /proc/sys/kernel/random/boot_id >"$job.boot"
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

# command_outcome JOB SECONDS: like `outcome`, for a user's command, which may restart the host.
command_outcome() {
  job=$state/jobs/$1 boot=$(cat /proc/sys/kernel/random/boot_id)
  echo "boot=$boot"
  [ -e "$job.sh" ] || return 0
  flock -w "$2" "$job.lock" true || { echo job=running && return; }
  if [ "$(cat "$job.boot")" != "$boot" ]; then
    # The restart has ended it with a signal, or before it could note its status.
    [ "$(cat "$job.result" 2>/dev/null || echo 129)" -le 128 ] || echo 0 >"$job.result"
  elif [ -e /run/systemd/shutdown/scheduled ] || [ "$(systemctl is-system-running 2>/dev/null)" = stopping ]; then
    echo job=running
    return
  fi
  outcome "$1" 0
  [ -z "$(find "$job.boot" -mmin +1440)" ] || echo old=true
  tail -n 200 "$job.log" | sed 's/^/printed=/'
}

logs() {
  for log in "$state"/jobs/*.log; do
    [ ! -e "$log" ] || { echo "==> $log" && tail -n 2000 "$log"; }
  done | without_tokens
  for unit in kubelet containerd ctl-virtual-ip; do
    echo "==> $unit"
    journalctl --no-pager --lines 2000 --unit "$unit" 2>&1 || true
  done
}
