# shellcheck shell=bash
# Gets what building and testing need. Other scripts source this from the repository's root.
#
# As ctl does for etcd and Kubernetes, it takes a program from conda-forge where micromamba or conda is installed, and
# else from its official release. CTL_RUSTUP_MIRROR, CTL_HELM_MIRROR and CTL_KUBERNETES_MIRROR replace the latter's sites.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/ctl
# tests/support/tools.rs looks in its bin/.
tools=$cache/test-tools
conda=$(command -v micromamba || command -v conda || true)

say() { echo "$0: $*" >&2; }
fail() { say "$@" && exit 1; }
has() { command -v "$1" >/dev/null; }

# Prints those of the Debian packages that are not installed.
not_installed() {
  local package
  for package; do
    dpkg-query --show --showformat '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || echo "$package"
  done
}

install_packages() {
  local as_root=()
  has apt-get || fail "install these first (they are Debian's names): $*"
  if ((EUID)); then
    has sudo || fail "ask an administrator to run: apt-get install $*"
    as_root=(sudo)
  fi
  say "installing $*"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# Unpacks Debian packages, with the dependencies that the system lacks, into the cache. That takes no privileges.
unpack_packages() {
  local state=$tools/apt root=$tools/root archive program libraries
  [[ $(cat "$tools/unpacked" 2>/dev/null) != "$*" ]] || return 0
  say "unpacking $* into $tools"
  rm -rf "$state" "$root" "$tools/unpacked"
  grep -rlZF "$root" "$tools/bin" 2>/dev/null | xargs -0r rm || true
  mkdir -p "$state/lists/partial" "$state/archives/partial" "$root" "$tools/bin"
  local apt=(apt-get -qq -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o Debug::NoLocking=true)
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
  for archive in "$state"/archives/*.deb; do
    dpkg-deb --extract "$archive" "$root"
  done
  rm -rf "$state"

  # The tests clear the environment, so each program gets a wrapper that leads it to its libraries.
  libraries=$root/usr/lib/$(uname -m)-linux-gnu:$root/lib/$(uname -m)-linux-gnu
  for program in /usr/bin/python3 "$root"/usr/bin/*; do
    [[ -x $program ]] || continue
    cat >"$tools/bin/${program##*/}" <<WRAPPER
#!/bin/sh
export LD_LIBRARY_PATH="$libraries" PYTHONPATH="$root/usr/lib/python3/dist-packages"
exec "$program" "\$@"
WRAPPER
    chmod +x "$tools/bin/${program##*/}"
  done
  echo "$*" >"$tools/unpacked"
}

# Makes the programs of Debian packages available to the tests. Only for root is the system changed.
need_packages() {
  local missing
  if ! has dpkg-query; then
    say "this system has no dpkg, so see to it that you have what Debian calls $*"
    return
  fi
  mapfile -t missing < <(not_installed "$@")
  ((${#missing[@]})) || return 0
  if ((EUID)); then
    unpack_packages "${missing[@]}"
  else
    install_packages "${missing[@]}"
  fi
}

# from_conda_forge PREFIX PACKAGE...
from_conda_forge() {
  [[ $conda ]] || return 1
  say "getting ${*:2} from conda-forge"
  rm -rf "$1"
  "$conda" create --quiet --yes --override-channels --channel conda-forge --prefix "$@" >&2
}

# download URL FILE: the file appears once it matches the checksum that is published beside it.
download() {
  local published
  has curl || install_packages curl ca-certificates
  say "downloading $1"
  mkdir -p "$(dirname "$2")"
  published=$(curl -fsSL --retry 3 "$1.sha256")
  curl -fsSL --retry 3 --output "$2.partial" "$1"
  sha256sum --check --status <<<"${published%% *}  $2.partial" || fail "$1 does not match its checksum"
  chmod +x "$2.partial"
  mv "$2.partial" "$2"
}

go_architecture() { uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/'; }

# has_rust VERSION: whether the cargo on PATH is that new.
has_rust() {
  local found
  found=$(cargo --version 2>/dev/null) || return 1
  printf '%s\n' "$1" "$(cut -d ' ' -f 2 <<<"$found")" | sort --version-sort --check=quiet
}

# Puts a C compiler and a recent Rust on PATH. A Rust that it has to get goes into the cache, and leaves the user's alone.
need_build_tools() {
  local wanted rust=$cache/rust
  has cc || install_packages build-essential
  wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has_rust "$wanted" && return

  PATH=$rust/bin:$PATH
  export RUSTUP_HOME=$rust/rustup
  has_rust "$wanted" && return
  if ! from_conda_forge "$rust" "rust>=$wanted"; then
    download "${CTL_RUSTUP_MIRROR:-https://static.rust-lang.org/rustup}/dist/$(uname -m)-unknown-linux-gnu/rustup-init" \
      "$rust/rustup-init"
    CARGO_HOME=$rust RUSTUP_INIT_SKIP_PATH_CHECK=yes \
      "$rust/rustup-init" -y --no-modify-path --profile minimal --default-toolchain "$wanted" >&2
  fi
  hash -r
  has_rust "$wanted" || fail "install Rust $wanted or later first: https://rustup.rs"
}

need_helm() {
  local prefix=$cache/helm platform
  if [[ $(helm version --short 2>/dev/null) == v4* || -x $prefix/bin/helm ]]; then
    return
  fi
  if from_conda_forge "$prefix" 'kubernetes-helm=4'; then
    return
  fi
  platform=linux-$(go_architecture)
  download "${CTL_HELM_MIRROR:-https://get.helm.sh}/helm-v4.2.0-$platform.tar.gz" "$prefix/helm.tar.gz"
  mkdir -p "$prefix/bin"
  tar -xzf "$prefix/helm.tar.gz" -C "$prefix/bin" --strip-components 1 "$platform/helm"
  rm "$prefix/helm.tar.gz"
}

# Prints the path of a Kubernetes program: the user's own, or else the newest that ctl has fetched.
kubernetes_program() {
  local fetched
  fetched=$(printf '%s\n' "${CTL_CACHE_DIR:-$cache}"/programs/kubernetes-v*/bin | sort --version-sort --reverse | paste -sd :)
  PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH:$fetched command -v "$1" || fail "put $1 on PATH"
}

# The packages of conda-forge that ctl fetches include both. The official releases that it fetches do not.
need_kubeadm_and_etcdctl() {
  local api_server version
  [[ -z $conda ]] || return 0
  need_packages etcd-client
  [[ ! -x $tools/bin/kubeadm ]] || return 0
  api_server=$(kubernetes_program kube-apiserver)
  version=$("$api_server" --version | grep -o 'v[0-9][0-9.]*')
  download "${CTL_KUBERNETES_MIRROR:-https://dl.k8s.io/release}/$version/bin/linux/$(go_architecture)/kubeadm" "$tools/bin/kubeadm"
}
