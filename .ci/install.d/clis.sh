#!/usr/bin/env bash
# The programs that the presets of credentialed CLIs are tested with. gh comes from exec.sh.
set -euo pipefail

prefix=${TOOLPLANE_CLIS_DIR:-/opt/toolplane-clis}

if [[ ! -x $prefix/bin/kubectl ]]; then
  micromamba create -y -q -p "$prefix" -c conda-forge \
    kubernetes-client google-cloud-sdk awscli opentofu gh
fi
