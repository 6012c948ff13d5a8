name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    # .ci/run wants root on Debian. Its tests start a Docker engine, whose data cannot lie on the
    # container's own overlay, and they expect orphans to be reaped.
    container:
      image: node:20-bookworm
      options: --privileged --init
      volumes: [/tmp]
    steps:
      - uses: actions/checkout@v4
        with:
          # The check of proto/ and the upgrade test take the releases from the history.
          fetch-depth: 0
          persist-credentials: false
      # For the programs that Debian lacks.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      - run: git config --system --add safe.directory '*'
      - run: npm install --global npm@11
      - run: .ci/run
