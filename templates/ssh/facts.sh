# shellcheck shell=sh disable=SC2154
# What a host says of itself, in `name=value` lines. Nothing here changes it.

# facts VIRTUAL_IP ENDPOINT_NAME PATH...: ctl would write the paths.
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
  sed -n 's/^MemTotal: *\([0-9]*\).*/memory=\1/p' /proc/meminfo
  # 0A is the state of a socket that listens.
  sed -n 's/^ *[0-9]*: [0-9A-F]*:\([0-9A-F]*\) [0-9A-F:]* 0A .*/port=\1/p' /proc/net/tcp /proc/net/tcp6 2>/dev/null || true
  for tool in systemctl ip find xargs flock setsid sha256sum base64; do has "$tool" || echo "lacks=$tool"; done
  [ -z "$virtual_ip" ] || echo "route=$(ip -4 -o route show match "$virtual_ip" scope link 2>&1 | tail -n 1)"
  is_adopted && echo adopted=true
  [ -e "$state/prepared" ] || preparation_facts

  if [ -e "$state/claim" ]; then
    read -r claim cluster <"$state/claim"
    printf 'claim=%s\ncluster=%s\n' "$claim" "$cluster"
    [ ! -e "$state/prepared" ] || echo "prepared=true"
    [ ! -e "$state/peers" ] || echo "peers=$(cat "$state/peers")"
    [ ! -e "$state/firewall" ] || echo "firewall=$(firewall)"
    outcome bootstrap 0
    certificates
    return
  fi
  [ -z "$endpoint" ] || getent hosts "$endpoint" >/dev/null || echo "unresolved=$endpoint"
  ! is_adopted || return 0
  for program in containerd kubelet; do ! has "$program" || echo "occupied=$(command -v "$program")"; done
  for path; do [ ! -e "$path" ] || echo "occupied=$path"; done
  for folder in $data_folders; do
    [ ! -e "$folder" ] || [ -z "$(find "$folder/" ! -type d -print -quit)" ] || echo "occupied=$folder"
  done
}

preparation_facts() {
  if has_swap || grep -qsE '^[^#]+[[:space:]]swap[[:space:]]' /etc/fstab; then echo swap=true; fi
  for program in iptables modprobe sysctl keepalived curl; do has "$program" || echo "missing=$program"; done
  low_limits | sed 's/^/limit=/'
  [ ! -e /sys/fs/selinux/enforce ] || echo selinux=true
  ! has_network_manager || echo network_manager=true
  echo "firewall=$(firewall)"
}

# neighbour ADDRESS LINK: asks who has the address. ARP gets an answer through any firewall.
neighbour() {
  ip neigh delete "$1" dev "$2" 2>/dev/null || true
  ip neigh replace "$1" dev "$2" use
  sleep 0.3
  ip neigh show "$1" dev "$2" nud reachable | sed 's/.*lladdr \([^ ]*\).*/neighbour=\1/'
  ip neigh delete "$1" dev "$2" 2>/dev/null || true
}
