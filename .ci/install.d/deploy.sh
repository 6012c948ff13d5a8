#!/usr/bin/env bash
# What the tests of the image, the Compose file and the Helm chart run against. They also use the
# Docker engine of exec.sh and the Postgres of pgvector.sh.
set -euo pipefail

prefix=${TOOLPLANE_DEPLOY_TOOLS_DIR:-/opt/toolplane-deploy}

if [[ ! -x $prefix/kubernetes/bin/helm ]]; then
  micromamba create -y -q -p "$prefix/kubernetes" -c conda-forge \
    kubernetes-server=1.34 kubernetes-helm=4.2 etcd=3.4 docker-compose=5.5
fi &
tools=$!

# No image can be pulled in CI, so a minimal Debian with Node 24 stands in for node:24-slim.
if [[ ! -f $prefix/base.tar ]]; then
  if ! command -v debootstrap >/dev/null; then
    apt-get update -q
    apt-get install -qy --no-install-recommends debootstrap
  fi
  root=$prefix/base
  rm -rf --one-file-system "$root"
  debootstrap --variant=minbase bookworm "$root" >/dev/null
  wait "$tools"
  micromamba create -y -q -p "$root/usr/local/node" --relocate-prefix /usr/local/node \
    -c conda-forge nodejs=24
  ln -s ../node/bin/node ../node/bin/npm "$root/usr/local/bin/"
  chroot "$root" useradd --uid 1000 --create-home node
  echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/unsafe-io"
  tar -c -C "$root" -f "$prefix/base.tar.part" \
    --exclude=./var/cache/apt/archives/*.deb --exclude=./usr/local/node/include .
  rm -rf --one-file-system "$root"
  mv "$prefix/base.tar.part" "$prefix/base.tar"
fi
wait "$tools"
