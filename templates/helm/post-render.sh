#!/bin/sh
# Helm's post-renderer. It reaches ctl through the descriptors that run.sh has opened.
set -eu
case $1 in
  replace)
    cat >/dev/null
    cat <&3
    ;;
  # Hands over what Helm has rendered, and stops it before it checks that against the cluster.
  capture)
    cat >&4
    : >"$HELM_PLUGINS/stopped"
    exit 1
    ;;
esac
