# shellcheck shell=sh disable=SC2154
# Makes a stock server fit to be a node. Each change is noted, so that `release` undoes it.

# install_program SHA256 PATH: an upload is named after the checksum that this host has found for it.
install_program() {
  is_due "$1" "$2" || return 0
  [ -e "$state/uploads/$1" ] || fail "$2 did not arrive with the checksum $1"
  put "$2" 755 root:root <"$state/uploads/$1"
}

# is_due SHA256 PATH: a network plugin may have put its own build in the place of a CNI plugin, and that stays.
is_due() {
  [ -e "$2" ] || return 0
  case $2 in /opt/cni/*) ! is_adopted && ! is_edited "$2" || return 1 ;; esac
  [ "$(checksum <"$2")" != "$1" ]
}

# lacks_upload SHA256 PATH
lacks_upload() { if [ ! -e "$state/uploads/$1" ] && is_due "$1" "$2"; then echo "upload=$1"; fi; }

package_of() {
  case $1 in
    modprobe) echo kmod ;;
    sysctl) if has apt-get; then echo procps; else echo procps-ng; fi ;;
    *) echo "$1" ;;
  esac
}

# A new server may be in the middle of its first automatic upgrade, which holds apt's locks.
apt_patiently() {
  waited=0
  until said=$(DEBIAN_FRONTEND=noninteractive apt-get -qy "$@" 2>&1); do
    case $said in *'Could not get lock'*) [ $((waited += 5)) -le 600 ] && sleep 5 && continue ;; esac
    echo "$said"
    return 1
  done
}

# install_packages PROGRAM...: only what is missing, and only from the distribution's own repositories.
install_packages() {
  for program; do
    ! has "$program" || continue
    package=$(package_of "$program")
    if has apt-get; then
      apt_patiently update && apt_patiently --no-install-recommends install "$package"
    else
      dnf -qy install "$package"
    fi >&2 || fail "cannot install $package; install it yourself"
    # The package that has the program may have another name.
    if has rpm && ! has apt-get; then package=$(rpm -q --qf '%{NAME}' -f "$(readlink -f "$(command -v "$program")")"); fi
    echo "$package" >>"$state/packages"
  done
}

has_swap() { ! grep -q '^SwapTotal: *0 ' /proc/meminfo; }

has_network_manager() { systemctl is-active NetworkManager >/dev/null 2>&1; }

# The kernel's own limits on watched files run out at a few dozen pods.
low_limits() {
  for limit in max_user_instances=8192 max_user_watches=524288; do
    [ "$(cat "/proc/sys/fs/inotify/${limit%=*}")" -ge "${limit#*=}" ] || echo "fs.inotify.$limit"
  done
}

prepare_system() {
  install_packages iptables modprobe sysctl
  # The kubelet's unit turns it off after each boot too, so /etc/fstab stays as it is.
  if has_swap; then
    sed '1d; s/ .*//' /proc/swaps >>"$state/swaps"
    swapoff -a
  fi
  printf 'overlay\nbr_netfilter\n' | put /etc/modules-load.d/ctl.conf 644 root:root
  modprobe -a overlay br_netfilter
  if [ ! -e "$state/sysctls" ]; then
    settings=$(printf 'net.%s=1\n' ipv4.ip_forward bridge.bridge-nf-call-iptables bridge.bridge-nf-call-ip6tables && low_limits)
    echo "$settings" | put /etc/sysctl.d/99-ctl.conf 644 root:root
    echo "$settings" | cut -d = -f 1 | xargs sysctl -e >"$state/sysctls"
  fi
  sysctl -q -e -p /etc/sysctl.d/99-ctl.conf
  if has_network_manager; then
    printf '[keyfile]\nunmanaged-devices+=%s\n' "$(printf 'interface-name:%s;' 'cali*' 'tunl*' '*.calico' 'cilium_*' 'lxc*' 'flannel*' cni0)" |
      put /etc/NetworkManager/conf.d/ctl.conf 644 root:root
    systemctl reload NetworkManager
  fi
  [ -z "$(firewall)" ] || : >>"$state/firewall"
}

# configure_runtime VERSION [PAUSE_IMAGE]: writes containerd's settings from standard input.
configure_runtime() {
  pause=${2:-$(kubeadm config images list --kubernetes-version "$1" </dev/null | grep /pause:)}
  sed "s|PAUSE_IMAGE|$pause|" | put /etc/containerd/config.toml 644 root:root
}

start_runtime() {
  systemctl daemon-reload
  systemctl enable containerd kubelet
  systemctl restart containerd
}

finish_preparing() {
  rm -f "$state"/uploads/*
  : >"$state/prepared"
}
