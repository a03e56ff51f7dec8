#!/bin/sh
# The first process of a node, in namespaces of its own. When it ends, the kernel ends every pod and drops every mount.
#
#   node.sh FOLDER NAME ADDRESS/PREFIX GATEWAY POD_SUBNET POD_NETWORK KUBELET KUBE_PROXY
set -eu
folder=$1 name=$2 address=$3 gateway=$4 pod_subnet=$5 pod_network=$6
trap 'exit 1' TERM

# What the node needs of the host is put under /run/node first, as the mounts after that may hide it.
: >"$folder/kubelet" && mount --bind "$7" "$folder/kubelet"
: >"$folder/kube-proxy" && mount --bind "$8" "$folder/kube-proxy"
cd "$folder"
mount -t tmpfs tmpfs /run
mkdir -p /run/node /run/sysctl var-lib var-log
mount --no-canonicalize --rbind . /run/node
cd /run/node
mount --bind var-lib /var/lib
mount --bind var-log /var/log
for file in hosts resolv.conf; do
  place=$(realpath -m "/etc/$file")
  [ -e "$place" ] || install -D /dev/null "$place"
  mount --bind "$file" "$place"
done

# The kubelet insists on these, and would change them for the whole host.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  path=${setting%=*}
  echo "${setting#*=}" >"/run/sysctl/${path##*/}"
  [ ! -e "/proc/sys/$path" ] || mount --bind "/run/sysctl/${path##*/}" "/proc/sys/$path"
done
mount --make-rshared /
echo "$name" >/proc/sys/kernel/hostname

until ip link show eth0 >/dev/null 2>&1; do sleep 0.05; done
ip link set lo up
ip address add "$address" dev eth0
ip link set eth0 up
ip route add default via "$gateway"
echo 1 >/proc/sys/net/ipv4/ip_forward
iptables -w -t nat -A POSTROUTING -s "$pod_subnet" ! -d "$pod_network" -j MASQUERADE

run() {
  log=$1.log
  shift
  ("$@" >"$log" 2>&1 || true; tail -n 12 "$log"; echo "$1 stopped"; kill 1) &
}

run containerd containerd --config containerd.toml
until ctr --namespace k8s.io images import pause.tar >/dev/null 2>&1; do sleep 0.05; done
run kubelet ./kubelet --config kubelet.yaml --bootstrap-kubeconfig bootstrap.kubeconfig \
  --kubeconfig /var/lib/kubelet/kubeconfig --hostname-override "$name" --node-ip "${address%/*}"
run kube-proxy ./kube-proxy --kubeconfig kube-proxy.kubeconfig --hostname-override "$name" \
  --cluster-cidr "$pod_network" --conntrack-max-per-core 0
wait
