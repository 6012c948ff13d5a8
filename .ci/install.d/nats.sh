#!/usr/bin/env bash
# The newer NATS servers that users run, unpacked beside the system's own. Each suite's index names
# its current package, so a point update breaks nothing, and apt checks Debian's signature on it.
set -euo pipefail

prefix=${TOOLPLANE_NATS_DIR:-/opt/toolplane-nats}
# This system's mirror: the one that has its own release.
mirror=$(
  . /etc/os-release
  apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $VERSION_CODENAME" | sed -n 1p
)

for suite in trixie sid; do
  [[ -x $prefix/$suite/nats-server ]] && continue
  work=$(mktemp -d)
  mkdir -p "$work/lists/partial" "$prefix/$suite"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$work/sources.list"
  apart=(-q -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o Dir::State::status=/dev/null
    -o Acquire::Languages=none -o APT::Sandbox::User=root)
  apt-get "${apart[@]}" --error-on=any update
  (cd "$work" && apt-get "${apart[@]}" download nats-server)
  dpkg -x "$work"/nats-server_*.deb "$work/root"
  mv "$work"/root/usr/*bin/nats-server "$prefix/$suite/"
  rm -rf "$work"
done
