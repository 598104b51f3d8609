#!/usr/bin/env bash
# A real Trino on loopback reads what `export` wrote, and must give the summary that DuckDB gives.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
conda_tool trino trino-server=434
TRINO_PREFIX="$TOOLS/trino" node --test check.js
