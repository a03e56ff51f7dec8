#!/bin/sh
# The host's side of a local cluster's network. Each verb can be run again.
#
#   network.sh up BRIDGE GATEWAY/PREFIX SUBNET
#   network.sh attach BRIDGE LINK PID ADDRESS POD_SUBNET
#   network.sh detach BRIDGE LINK POD_SUBNET
#   network.sh down BRIDGE
set -eu
verb=$1 bridge=$2

# Each rule has the bridge's name as its comment, which is how `down` finds it.
rule() {
  table=$1 chain=$2
  shift 2
  iptables -w -t "$table" -C "$chain" "$@" -m comment --comment "$bridge" 2>/dev/null ||
    iptables -w -t "$table" -I "$chain" "$@" -m comment --comment "$bridge"
}

case $verb in
  up)
    ip link show "$bridge" >/dev/null 2>&1 || ip link add "$bridge" address 02:00:00:00:00:01 type bridge
    ip address replace "$3" dev "$bridge"
    ip link set "$bridge" up
    echo 1 >"/proc/sys/net/ipv4/conf/$bridge/forwarding"
    rule filter FORWARD -i "$bridge" -j ACCEPT
    rule filter FORWARD -o "$bridge" -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT
    # Answers from outside arrive on another link, so reaching a registry needs forwarding on all of them.
    if [ -n "$(ip route show default)" ]; then
      rule nat POSTROUTING -s "$4" ! -o "$bridge" -j MASQUERADE
      [ "$(cat /proc/sys/net/ipv4/ip_forward)" = 1 ] || echo 1 >/proc/sys/net/ipv4/ip_forward
    fi
    ;;
  attach)
    ip link delete "$3" 2>/dev/null || true
    ip neighbour flush dev "$bridge" to "$5"
    ip route replace "$6" via "$5" dev "$bridge"
    # Last, as a later run takes the link to mean that all is done.
    ip link add "$3" master "$bridge" up type veth peer name eth0 netns "$4"
    ;;
  detach)
    ip link delete "$3" 2>/dev/null || true
    ip route delete "$4" dev "$bridge" 2>/dev/null || true
    ;;
  down)
    for table in filter nat; do
      iptables -w -t "$table" -S | sed -n "/--comment $bridge /s/^-A/-D/p" | xargs -r -L1 iptables -w -t "$table"
    done
    for link in $(ip -brief link show master "$bridge" | sed 's/[@ ].*//') "$bridge"; do
      ip link delete "$link" 2>/dev/null || true
    done
    ;;
esac
