#!/usr/bin/env bash
# Packs the module for npm, installs it in an empty project and in the demo, and drives the demo in Chromium.
# Screenshots are left in target/web.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/tools.sh
command -v chromium >/dev/null || need_packages chromium
command -v npm >/dev/null || { need_conda node nodejs=22 && PATH=$target/node/bin:$PATH; }

engine/adapters/web/build.sh
# This is the build that `cargo test --workspace` makes too.
cargo build --workspace --lib --bins --tests
THRONG_SCRIPT_ENDING=$("$target/debug/throng-adapter-tests")
export THRONG_SCRIPT_ENDING THRONG_CHECKOUT=$PWD THRONG_PROGRAM=$target/debug/throng THRONG_SCREENSHOTS=$target/web
export THRONG_CHROMIUM=$(command -v chromium)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/empty" "$scratch/demo"
awk '/^```js/ { inside = 1; next } inside && /^```/ { exit } inside' docs/web.md >"$scratch/empty/game.mjs"
tar -C engine/adapters/web/demo --exclude node_modules --exclude dist -c . | tar -C "$scratch/demo" -x

cd "$scratch/empty"
npm init -y >/dev/null
npm install --silent "$target/web/throng.tgz"
node game.mjs | grep 'has arrived' || fail "the manual's sample reported no arrival"

cd "$scratch/demo"
npm ci --silent
npm install --silent --no-save "$target/web/throng.tgz"
npx tsc
npx oxlint --deny-warnings src tests speed.mjs
npx prettier --check .
npx vite build --logLevel warn
npx vitest run "$@"
