#!/usr/bin/env bash
# What the Python client is checked and tested with. Each framework has an environment of its own,
# because conda-forge's builds of the two exclude each other. The first has the checkers too.
set -euo pipefail

root=${TOOLPLANE_PYTHON_DIR:-/opt/toolplane-python}

# The list is written last, so an interrupted installation or a changed version starts again.
provide() {
  local prefix=$root/$1 packages=(httpx=0.28.1 pytest=9.1.1 "${@:2}")
  [[ -f $prefix/packages.txt && $(<"$prefix/packages.txt") == "${packages[*]}" ]] && return
  micromamba create -y -q --no-pyc -p "$prefix" -c conda-forge "${packages[@]}"
  echo "${packages[*]}" >"$prefix/packages.txt"
}

provide langchain python=3.11 langchain=1.2.13 langgraph=1.1.3 langchain-openai=1.1.11 \
  ruff=0.16.9 mypy=2.3.0 hatchling=1.32.4 pip
provide openai-agents python=3.12 openai-agents=0.10.5
