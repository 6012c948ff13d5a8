#!/usr/bin/env bash
# What the tests of dashboards, alerts and connection pooling run against.
set -euo pipefail

if ! command -v promtool >/dev/null || [[ ! -x /usr/sbin/pgbouncer ]]; then
  apt-get update -q
  apt-get install -qy --no-install-recommends prometheus pgbouncer
fi
