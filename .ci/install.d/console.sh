#!/usr/bin/env bash
# The browser that the console's tests drive.
set -euo pipefail

if ! command -v chromium >/dev/null; then
  apt-get update -q
  apt-get install -qy --no-install-recommends chromium
fi
