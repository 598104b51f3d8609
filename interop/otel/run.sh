#!/usr/bin/env bash
# The real OpenTelemetry SDK exports a recorder's spans, metrics and events over OTLP to a loopback receiver.
set -euo pipefail
cd "$(dirname "$0")"
source ../tools.sh
npm_install
node --test check.js
