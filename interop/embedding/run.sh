#!/usr/bin/env bash
# Runs the embedding engine on the real Xenova/all-MiniLM-L6-v2. With --full, on all of Banking77, which takes minutes.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh

# Installing again would throw away the downloaded model. Without the variable, onnxruntime fetches GPU libraries.
npm ls --silent >/dev/null || ONNXRUNTIME_NODE_INSTALL=skip npm_install
../../node_modules/.bin/tsx check.ts "$@"
