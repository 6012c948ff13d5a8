#!/usr/bin/env bash
# The programs that the presets of credentialed CLIs are tested with.
set -euo pipefail

prefix=${TOOLPLANE_CLIS_DIR:-/opt/toolplane-clis}

# An interrupted installation leaves only some of them.
for path in bin/{kubectl,gcloud,aws,tofu,gh} plugins/registry.terraform.io/hashicorp/random; do
  if [[ ! -x $prefix/$path ]]; then
    exec micromamba create -y -q -p "$prefix" -c conda-forge \
      kubernetes-client google-cloud-sdk awscli opentofu terraform-provider-random gh
  fi
done
