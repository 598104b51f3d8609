#!/usr/bin/env bash
# Installs the tools that Sureline is measured beside, and prints the Python to put in SURELINE_PYTHON.
set -euo pipefail
cd "$(dirname "$0")"
npm ci --no-audit --no-fund --loglevel=error >&2
python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check -r requirements.txt >&2
echo "$PWD/.venv/bin/python"
