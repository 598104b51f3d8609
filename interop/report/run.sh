#!/usr/bin/env bash
# Opens a report in Chromium and works it as a reader would. With `picture`, redraws the README's picture instead.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
chromium_browser
npm_install

script=page.test.ts
if [ "${1:-}" = picture ]; then script=picture.ts; fi
../../node_modules/.bin/tsx "$script"
