#!/usr/bin/env bash
# Runs the real jevcheck and Sureline on the same generated contracts, and each on the other's recordings.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
python_tool jevcheck jevcheck==0.2.2
# The check listens in on stdout, which the command goes around when it is a file.
node --import tsx agree.ts | cat
