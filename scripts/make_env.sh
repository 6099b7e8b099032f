#!/usr/bin/env bash
# Make the development environment in the folder $1.
# INSTALLER is micromamba, mamba, conda or pip; by default, the first of them on the PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
env=$(cd "$1" && pwd)
installer=${INSTALLER:-$(command -v micromamba || command -v mamba || command -v conda || echo pip)}
pip=("$env/bin/python" -m pip install --quiet)

if [[ $installer == pip ]]; then
  python=${PYTHON:-$(command -v python3.11 || command -v python3)}
  "$python" -m venv "$env"
  # This is the CPU build where pip is set up to find one: see docs/development.md.
  "${pip[@]}" torch==2.13.0
  "${pip[@]}" --editable "$root" --requirement "$root/requirements/development.txt"
else
  if [[ ! -x $env/bin/fairseq-train ]]; then
    rmdir "$env" 2>/dev/null || true
    "$installer" create --yes --quiet --prefix "$env" --override-channels --channel conda-forge \
      python=3.10 fairseq=0.12.3 'pytorch=2.10.*=cpu*' pip
  fi
  # conda-forge's fairseq names a hydra that it has replaced, so pip must not resolve fairseq.
  "${pip[@]}" --requirement "$root/requirements/runtime.txt" \
    --requirement "$root/requirements/development.txt"
  "${pip[@]}" --no-deps --editable "$root"
fi
