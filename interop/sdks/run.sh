#!/usr/bin/env bash
# The vendors' own clients and Sureline send the same questions to a capturing server on loopback.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh

current_node
npm_install
node --test --test-reporter=spec sdks.test.js
