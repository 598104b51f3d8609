#!/usr/bin/env bash
# Sureline's summary and export against the real DecisionMetrics, on journals that it wrote.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
python_tool decision-metrics decision-metrics==0.3.0
node --test check.js
