#!/usr/bin/env bash
# Lints the Action, then runs its steps as a runner would, from a fresh checkout.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
conda_tool actionlint actionlint shellcheck
shellcheck ../../action/*.sh
node --import tsx --test --test-reporter=spec steps.ts
