apiVersion: v1
type: postrenderer/v1
name: ctl
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand: [{command: /bin/sh, args: ["${HELM_PLUGIN_DIR}/post-render.sh"]}]
