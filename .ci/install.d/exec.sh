#!/usr/bin/env bash
# What the tests of sandboxes and credentialed CLIs run against.
set -euo pipefail

packages=(docker.io busybox-static git gh openssh-server openssh-client bind9-dnsutils)
missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done
if ((${#missing[@]} > 0)); then
  apt-get update -q
  apt-get install -qy --no-install-recommends "${missing[@]}"
fi
# sshd refuses to start without this folder, which its service would otherwise make.
mkdir -p /run/sshd
