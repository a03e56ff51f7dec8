#!/bin/sh
# Installed by ctl. It points containerd at /etc/containerd/certs.d, and gives it the logins. `remove` takes those out.
set -eu
config=/etc/containerd/config.toml logins=/etc/ctl/registry-logins.toml
begin='# ctl: registries begin' end='# ctl: registries end'

if [ "${1:-}" = remove ]; then
  [ ! -e $config ] || sed -i "/^$begin\$/,/^$end\$/d" $config
  exit
fi
if [ ! -s $config ]; then
  mkdir -p /etc/containerd
  echo 'version = 2' >$config
fi
plugin=io.containerd.cri.v1.images
grep -qE '^ *version *= *[3-9]' $config || plugin=io.containerd.grpc.v1.cri
table="^ *\[plugins\.[\"']${plugin}[\"']\.registry\]"

sed -i -e "/^$begin\$/,/^$end\$/d" -e "/$table/,/\[/s|config_path *= *[\"'][\"']|config_path = \"/etc/containerd/certs.d\"|" $config
has_table=$(grep -c "$table" $config || true)
[ -z "$(tail -c 1 $config)" ] || echo >>$config
[ ! -e $logins ] || chmod 600 $config
{
  echo "$begin"
  [ "$has_table" != 0 ] || printf '[plugins."%s".registry]\nconfig_path = "/etc/containerd/certs.d"\n' $plugin
  [ ! -e $logins ] || sed "s/^\[plugins\.PLUGIN\./[plugins.\"$plugin\"./" $logins
  echo "$end"
} >>$config
