#!/usr/bin/env bash
# What makes a whole cluster of the Kubernetes servers of deploy.sh and the containerd of exec.sh.
set -euo pipefail

prefix=${TOOLPLANE_DEPLOY_TOOLS_DIR:-/opt/toolplane-deploy}/cluster

if [[ ! -x $prefix/bin/kubectl || ! -x $prefix/bin/coredns ]]; then
  micromamba create -y -q -p "$prefix" -c conda-forge kubernetes-client=1.34 coredns
fi
if [[ ! -x /usr/lib/cni/bridge || ! -x /usr/sbin/iptables || ! -x /usr/sbin/ip ]]; then
  apt-get update -q
  apt-get install -qy --no-install-recommends containernetworking-plugins iptables iproute2 openssl
fi
