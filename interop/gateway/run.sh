#!/usr/bin/env bash
# The vendors' own clients ask `sureline serve`, with only a base URL changed.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh

current_node
python_tool typesafe "typesafe-sdk[zstd]==0.7.6"
npm_install
node --test --test-reporter=spec gateway.test.js
