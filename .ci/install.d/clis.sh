#!/usr/bin/env bash
# The programs that the presets of credentialed CLIs are tested with.
set -euo pipefail

prefix=${TOOLPLANE_CLIS_DIR:-/opt/toolplane-clis}

# An interrupted installation leaves only some of them.
for program in kubectl gcloud aws tofu gh; do
  if [[ ! -x $prefix/bin/$program ]]; then
    exec micromamba create -y -q -p "$prefix" -c conda-forge \
      kubernetes-client google-cloud-sdk awscli opentofu gh
  fi
done
