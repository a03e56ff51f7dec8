# shellcheck shell=sh disable=SC2154
# What depends on the cluster's other hosts: the firewall, and the peers of the virtual IP.

# The one that is on, if any.
firewall() {
  if has firewall-cmd && firewall-cmd --state >/dev/null 2>&1; then
    echo firewalld
  elif has ufw && grep -qs '^ENABLED=yes' /etc/ufw/ufw.conf; then
    echo ufw
  fi
}

# A rule is `port=NUMBER`, `host=ADDRESS` or `pods=NETWORK`. This prints the firewall's own rules for one.
native_rules() {
  value=${1#*=}
  case $(firewall):$1 in
    firewalld:port=*) echo "port=$value/tcp" ;;
    firewalld:*) echo "source=$value" ;;
    ufw:port=*) echo "allow $value/tcp" ;;
    ufw:host=*) echo "allow from $value" ;;
    ufw:pods=*) printf '%s\n' "allow from $value" "route allow from $value" "route allow to $value" ;;
  esac
}

# change_firewalld VERB RULE [--permanent]: a reload would drop the rules of kube-proxy, so both copies are changed.
change_firewalld() {
  case $2 in
    source=*) firewall-cmd -q --zone=trusted "--$1-$2" ${3:+"$3"} ;;
    *) firewall-cmd -q "--$1-$2" ${3:+"$3"} ;;
  esac
}

# shellcheck disable=SC2086 # A rule of ufw is several words.
add_rule() {
  case $1 in
    *=*) change_firewalld add "$1" && change_firewalld add "$1" --permanent ;;
    *) ufw $1 >/dev/null ;;
  esac
}

# shellcheck disable=SC2086
remove_rule() {
  case $1 in
    *=*) change_firewalld remove "$1" && change_firewalld remove "$1" --permanent ;;
    route*) ufw route delete ${1#route } >/dev/null ;;
    *) ufw delete $1 >/dev/null ;;
  esac
}

has_rule() {
  case $1 in
    *=*) change_firewalld query "$1" --permanent ;;
    *) ufw show added | grep -qxF "ufw $1" ;;
  esac
}

# set_firewall RULE...: only on a host whose firewall ctl has opened. A rule that was there before is never ctl's.
set_firewall() {
  [ -e "$state/firewall" ] && [ -n "$(firewall)" ] || return 0
  wanted=$(for rule; do native_rules "$rule"; done)
  echo "$wanted" | while read -r rule; do
    if [ -z "$rule" ] || has_rule "$rule" </dev/null; then continue; fi
    echo "$rule" >>"$state/firewall"
    add_rule "$rule" </dev/null
  done
  listed firewall | while read -r rule; do
    echo "$wanted" | grep -qxF "$rule" || remove_rule "$rule" </dev/null
  done
  left=$(listed firewall | grep -xF "$wanted" || true)
  printf '%s' "${left:+$left
}" >"$state/firewall"
}

# Takes up a new configuration, and keeps the address where it is.
reload_virtual_ip() {
  systemctl daemon-reload
  if [ -s /run/ctl-virtual-ip.pid ] && systemctl is-active ctl-virtual-ip >/dev/null; then
    kill -s HUP "$(cat /run/ctl-virtual-ip.pid)"
  else
    systemctl enable --now ctl-virtual-ip
  fi
}

note_peers() { echo "$1" >"$state/peers"; }

# set_virtual_ip start|stop: when keepalived stops, it hands the address over at once.
set_virtual_ip() { [ ! -e /etc/systemd/system/ctl-virtual-ip.service ] || systemctl "$1" ctl-virtual-ip; }
