#!/usr/bin/env bash
# A Postgres with pgvector, apart from the system's, so that vector search is tested both ways.
set -euo pipefail

prefix=${TOOLPLANE_PGVECTOR_DIR:-/opt/toolplane-pgvector}

if [[ ! -x $prefix/bin/postgres ]]; then
  micromamba create -y -q -p "$prefix" -c conda-forge postgresql pgvector
fi
