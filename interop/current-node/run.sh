#!/usr/bin/env bash
# Runs the tests again on the newest Node, since the rest of CI uses the oldest that Sureline supports.
set -euo pipefail
cd "$(dirname "$0")/../.."
source interop/tools.sh
current_node
node -v
node node_modules/vitest/vitest.mjs run --project unit
