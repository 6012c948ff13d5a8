#!/usr/bin/env bash
# The programs that the manual's examples use.
set -euo pipefail

if ! command -v curl >/dev/null || ! command -v python3 >/dev/null; then
  apt-get update -q
  apt-get install -qy --no-install-recommends curl python3
fi
