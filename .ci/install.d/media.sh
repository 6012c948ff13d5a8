#!/usr/bin/env bash
# The programs that read_document extracts text with.
set -euo pipefail

if ! command -v pdftotext >/dev/null || ! command -v pandoc >/dev/null; then
  apt-get update -q
  apt-get install -qy --no-install-recommends poppler-utils pandoc
fi
