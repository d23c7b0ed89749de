#!/usr/bin/env bash
# Builds the demo page as static files in engine/adapters/web/demo/dist, and serves them.
set -euo pipefail
cd "$(dirname "$0")/../../.."
. tests/tools.sh
engine/adapters/web/build.sh
cd engine/adapters/web/demo
npm ci --silent
npm install --silent --no-save "$target/web/throng.tgz"
npx vite build
exec npx vite preview "$@"
