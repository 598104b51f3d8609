#!/usr/bin/env bash
# Works `sureline view` in Chromium, from a journal through labelling to a changed verdict.
# With a folder, also saves a picture of each screen there: light, dark and at a phone's width.
set -euo pipefail
[ $# -eq 0 ] || export SURELINE_PICTURES="$(realpath "$1")"
cd "$(dirname "$0")"
source ../tools.sh
chromium_browser
npm_install
../../node_modules/.bin/tsx viewer.test.ts
