#!/bin/sh
# Installed by ctl. SELinux lets keepalived's checks use the network only from this folder.
exec /usr/bin/curl --silent --fail --insecure --noproxy 127.0.0.1 --max-time 3 https://127.0.0.1:6443/readyz
