#!/usr/bin/env bash
# The MCP conformance suite, and the Node 24 that it needs. Neither belongs in package.json, whose
# packages must all run on Node 20.
set -euo pipefail

prefix=${TOOLPLANE_CONFORMANCE_DIR:-/opt/toolplane-conformance}
version=0.2.0-alpha.12
manifest=$prefix/suite/node_modules/@modelcontextprotocol/conformance/package.json

if [[ ! -x $prefix/node/bin/node ]]; then
  if [[ $(node --version) == v24.* ]]; then
    mkdir -p "$prefix/node/bin"
    ln -sf "$(command -v node)" "$prefix/node/bin/node"
  else
    micromamba create -y -q -p "$prefix/node" -c conda-forge nodejs=24
  fi
fi
if ! grep -qsF "\"version\": \"$version\"" "$manifest"; then
  npm install --prefix "$prefix/suite" --ignore-scripts --no-audit --no-fund --loglevel=error \
    "@modelcontextprotocol/conformance@$version"
fi

# Playwright's MCP server, which brings a Playwright of its own. console.sh installs its browser.
browser_version=0.0.86
if ! grep -qsF "\"version\": \"$browser_version\"" "$prefix/browser/node_modules/@playwright/mcp/package.json"; then
  npm install --prefix "$prefix/browser" --ignore-scripts --no-audit --no-fund --loglevel=error \
    "@playwright/mcp@$browser_version"
fi
