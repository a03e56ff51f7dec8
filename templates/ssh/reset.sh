# shellcheck shell=sh disable=SC2154
# Giving a host back.

# A runtime that is not ctl's may run other containers too.
remove_containers() {
  ctr --namespace k8s.io tasks list --quiet | xargs -r ctr --namespace k8s.io tasks delete --force >/dev/null 2>&1 || true
  [ -z "$(ctr --namespace k8s.io tasks list --quiet)" ] || fail "its containers do not stop"
  ctr --namespace k8s.io containers list --quiet | xargs -r ctr --namespace k8s.io containers delete
  # It remembers them otherwise.
  systemctl restart containerd
}

stop_everything() {
  for lock in "$state"/jobs/*.lock; do
    [ ! -e "$lock" ] || flock -n "$lock" true || kill -s KILL -- "-$(cat "${lock%.lock}.pid")" || true
  done
  [ ! -e /etc/systemd/system/ctl-virtual-ip.service ] || systemctl disable --now ctl-virtual-ip
  if is_adopted; then
    systemctl disable --now kubelet
    remove_containers
    return
  fi
  for unit in kubelet containerd; do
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

folders_to_empty() {
  for folder in $data_folders; do
    case $folder in */containerd | /opt/cni/bin) is_adopted || echo "$folder" ;; *) echo "$folder" ;; esac
  done
  for folder in $plugin_folders; do
    if is_adopted || grep -qsxF "$folder" "$state/folders"; then echo "$folder"; fi
  done
}

empty_data_folders() {
  for namespace in /run/netns/cni-*; do [ ! -e "$namespace" ] || ip netns delete "${namespace##*/}"; done
  for folder in $(folders_to_empty); do
    [ -d "$folder" ] || continue
    mounts_below "$folder" | while read -r point; do umount --lazy "$(printf %b "$point")" || true; done
    # A pod's volume is somebody's data.
    [ -z "$(mounts_below "$folder")" ] || fail "$(mounts_below "$folder" | head -n 1) is still mounted; unmount it"
    find "$folder/" -xdev -mindepth 1 ! -name lost+found -delete
  done
}

undo_system() {
  forget_node_settings
  for entry in "$state"/files/*; do
    [ ! -e "$entry/path" ] || undo_file "$(cat "$entry/path")"
  done
  systemctl daemon-reload
  ! has_network_manager || systemctl reload NetworkManager
  set_firewall
  [ ! -e "$state/sysctls" ] || sysctl -q -e -p "$state/sysctls" || true
  for device in $(listed swaps); do swapon "$device" 2>/dev/null || true; done
}

undo_network_plugin() {
  for link in $plugin_links; do
    if is_adopted || { [ -e "$state/links" ] && ! grep -q " ${link}[:@]" "$state/links"; }; then
      ip link delete "$link" 2>/dev/null || true
    fi
  done
  chains='(^:|^-A | -[jg] )(KUBE-|cali-|CILIUM_|OLD_CILIUM_|FLANNEL-|CNI-)'
  for tool in iptables ip6tables; do
    if has "$tool-save" && rules=$("$tool-save" 2>/dev/null) && echo "$rules" | grep -qE "$chains"; then
      printf '%s\n' "$rules" | grep -vE "$chains" | "$tool-restore" || echo "kept=the rules of $tool"
    fi
  done
}

# release TOKEN [stays]: removes what ctl and the cluster have put here. The mark goes last, so a second try finds the rest.
# An adopted host that stays in the file keeps a note of why it has a runtime.
release() {
  is_claimed_by "$1" || return 0
  hold "$1"
  stop_everything
  empty_data_folders
  undo_network_plugin
  undo_system
  for user in $(listed users); do ! getent passwd "$user" >/dev/null || userdel -- "$user" || echo "kept=user $user"; done
  for package in $(listed packages); do
    # Neither takes along a package that has come to need this one.
    if has dpkg; then dpkg --purge "$package"; else rpm --erase "$package"; fi >&2 || echo "kept=package $package"
  done
  listed folders | while read -r folder; do rmdir "$folder" 2>/dev/null || true; done
  find "$state" -mindepth 1 -maxdepth 1 ! -name claim ! -name adopted -exec rm -r {} +
  [ "${2:-}" = stays ] || rm -f "$state/adopted"
  rm "$state/claim"
  is_adopted || rmdir "$state"
}
