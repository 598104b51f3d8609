#!/usr/bin/env bash
# Installs Sureline outside the checkout, from a tarball and from a git URL, and uses it as a new user would.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
here="$PWD"
root="$(git rev-parse --show-toplevel)"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT

npm_install
tarball="$work/$(cd "$root" && npm pack --silent --pack-destination "$work" | tail -1)"
npx publint run --strict "$tarball"
npx attw --profile esm-only --quiet "$tarball"

try() {
  node -v
  npx sureline bench node_modules/sureline/examples/triage/sureline.yaml --json 2>/dev/null | grep -q '"engine": "tfidf"'
  "$root/node_modules/.bin/tsc" --strict --module nodenext --target es2022 --types node consumer.ts
  node consumer.js
}

for source in "$tarball" "git+file://$root#$(git rev-parse HEAD)"; do
  mkdir "$work/project" && cd "$work/project"
  echo '{"private":true,"type":"module"}' >package.json
  npm install --no-audit --no-fund --loglevel=error "$source" @types/node@20
  cp "$here/consumer.ts" .
  (try)
  (current_node && try)
  cd "$work" && rm -rf project
done
