#!/usr/bin/env bash
# Builds the Action's own checkout, once in a job. It uses the job's Node and leaves the PATH alone.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"
[[ -f dist/cli/main.js && -d node_modules ]] && exit 0
if ! command -v npm >/dev/null; then
  echo "sureline: Node is not installed. Add an actions/setup-node step before this one." >&2
  exit 2
fi
# The job's secrets are in the environment, so no dependency's install script runs.
npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
npm run --silent build
