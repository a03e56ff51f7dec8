# shellcheck shell=sh disable=SC2154
# An update in place. Each file that it changes is kept first, so that `put_back` can return the host to what it was.

previous=$state/previous

keep_previous() {
  copy=$previous/$(printf %s "$1" | checksum)
  [ -d "$previous" ] && [ ! -e "$copy/path" ] || return 0
  mkdir -p "$copy"
  [ ! -e "$1" ] || cp -p "$1" "$copy/content"
  printf %s "$1" >"$copy/path"
}

# kubeadm itself puts etcd back if that fails. Once etcd runs, an older one might not read its data.
begin_update() {
  if [ ! -d "$previous" ]; then
    rm -rf "$previous.new"
    mkdir "$previous.new"
    cp -a "$state/files" "$previous.new/files"
    mv "$previous.new" "$previous"
  fi
  for path in /etc/kubernetes/manifests/kube-*.yaml /etc/kubernetes/kubelet.conf /var/lib/kubelet/config.yaml \
    "$kubelet_flags" /etc/containerd/config.toml; do
    keep_previous "$path"
  done
  forget_node_settings
}

put_back() {
  [ -d "$previous" ] || return 0
  forget_node_settings
  for copy in "$previous"/*/path; do
    [ -e "$copy" ] || continue
    path=$(cat "$copy")
    # The kubelet passes over a file whose name starts with a dot.
    draft=$(dirname "$path")/.ctl-previous
    if [ -e "${copy%path}content" ]; then cp -p "${copy%path}content" "$draft" && mv -f "$draft" "$path"; else rm -f "$path"; fi
  done
  rm -rf "$state/files"
  cp -a "$previous/files" "$state/files"
}

finish_update() {
  # kubeadm keeps a copy of etcd's data from each upgrade, for ever.
  [ ! -d "$previous" ] || [ ! -d /etc/kubernetes/tmp ] ||
    find /etc/kubernetes/tmp -mindepth 1 -maxdepth 1 -name 'kubeadm-*' -cnewer "$previous/files" -exec rm -r {} +
  [ ! -d "$previous" ] || mv "$previous" "$previous.new"
  rm -rf "$previous.new"
  forget update
}

# Takes the copies back that the commands of `additionalTrustBundle` and `registries` have made.
forget_node_settings() {
  [ ! -e /etc/ctl/registries.sh ] || sh /etc/ctl/registries.sh remove
  for copy in /etc/pki/ca-trust/source/anchors/additional-trust.pem /usr/local/share/ca-certificates/additional-trust.crt \
    /etc/ssl/certs/additional-trust.pem; do
    if [ ! -f "$copy" ] || [ -L "$copy" ] || [ ! -e /etc/ctl/additional-trust.pem ]; then continue; fi
    [ "$(checksum <"$copy")" = "$(checksum </etc/ctl/additional-trust.pem)" ] || continue
    rm "$copy"
    if has update-ca-trust; then update-ca-trust; else update-ca-certificates --fresh; fi >/dev/null
  done
}

# check_unedited PATH...
check_unedited() {
  for path; do
    ! is_edited "$(readlink -m "$path")" || fail "somebody has changed $path, and ctl would overwrite it; move it away first"
  done
}

withdraw_file() {
  path=$(readlink -m "$1")
  keep_previous "$path"
  undo_file "$path"
}

# The user stays until the host is reset, with no key of the cluster's.
withdraw_keys() { withdraw_file "$(keys_of "$1")/authorized_keys"; }

check_keys_unedited() { check_unedited "$(keys_of "$1")/authorized_keys"; }

# pull_images SHA256 PATTERN: of those that the uploaded kubeadm lists for the configuration on standard input.
pull_images() {
  use_proxy
  (umask 077 && cat >"$state/kubeadm.yaml")
  kubeadm=$state/uploads/$1
  if [ -e "$kubeadm" ]; then chmod 700 "$kubeadm"; else kubeadm=kubeadm; fi
  images=$("$kubeadm" config images list --config "$state/kubeadm.yaml" </dev/null)
  for image in $(echo "$images" | grep -E "$2"); do
    # Only a pull through kubeadm has the logins, but it takes every image of a control plane.
    ctr --namespace k8s.io images list --quiet | grep -qxF "$image" ||
      ctr --namespace k8s.io images pull --hosts-dir /etc/containerd/certs.d "$image" >/dev/null 2>&1 ||
      "$kubeadm" config images pull --config "$state/kubeadm.yaml" >&2 || fail "cannot pull $image"
  done </dev/null
}

# set_kubelet_flags NAME...: drops these from the kubelet's flags, and adds those on standard input.
set_kubelet_flags() {
  flags=$(sed -n 's/^KUBELET_KUBEADM_ARGS="\(.*\)"$/\1/p' "$kubelet_flags" | sed 's/ --/\n--/g')
  for name; do flags=$(printf '%s\n' "$flags" | grep -v -e "^--$name=" || true); done
  printf 'KUBELET_KUBEADM_ARGS="%s"\n' "$({ printf '%s\n' "$flags" && cat; } | sed '/^$/d' | tr '\n' ' ' | sed 's/ $//')" >"$kubelet_flags.new"
  mv "$kubelet_flags.new" "$kubelet_flags"
}

# The unit of an adopted host keeps its own arguments, and runs ctl's kubelet with kubeadm's flags.
redirect_kubelet() {
  command=$(systemctl cat kubelet | sed -e :a -e '/\\$/N; s/\\\n/ /; ta' | sed -n 's/^ExecStart=[^ 	]\{1,\}//p' | tail -n 1)
  [ -n "$command" ] || fail "cannot tell how its kubelet is started"
  case $command in
    *KUBELET_KUBEADM_ARGS*) ;;
    *)
      # Nothing has read the flags that kubeadm once wrote.
      echo 'KUBELET_KUBEADM_ARGS=""' >"$kubelet_flags"
      command="$command \$KUBELET_KUBEADM_ARGS"
      ;;
  esac
  printf '[Service]\nEnvironmentFile=-%s\nExecStart=\nExecStart=/usr/local/bin/kubelet%s\n' "$kubelet_flags" "$command" |
    put /etc/systemd/system/kubelet.service.d/zz-ctl.conf 644 root:root
}

# Has kubeadm issue the API server's certificate again, for the names in the configuration on standard input.
reissue_api_certificate() {
  (umask 077 && cat >"$state/kubeadm.yaml")
  for path in "$(pki)/apiserver.crt" "$(pki)/apiserver.key"; do
    keep_previous "$path"
    rm -f "$path"
  done
  kubeadm init phase certs apiserver --config "$state/kubeadm.yaml"
}

restart_node() {
  systemctl daemon-reload
  systemctl restart containerd kubelet
}

is_kubelet_up() { kubectl --kubeconfig /dev/null --cache-dir /dev/null --server http://127.0.0.1:10248 --request-timeout 3s get --raw /healthz >/dev/null 2>&1; }

until_up() {
  waited=0
  until is_kubelet_up; do
    [ $((waited += 1)) -le 60 ] || fail "its kubelet does not start:$(echo && journalctl --no-pager --lines 3 --output cat --unit kubelet 2>/dev/null)"
    sleep 1
  done
  [ -e /etc/kubernetes/manifests/kube-apiserver.yaml ] || return 0
  # A kubelet of a new minor version restarts the static pods once more, just after its own start.
  for _ in 1 2 3 4 5; do until_control_plane_up; done
}
