#!/usr/bin/env bash
# Builds the package for npm, as target/web/throng.tgz.
set -euo pipefail
cd "$(dirname "$0")/../../.."
. tests/tools.sh
package=$target/web/package
rm -rf "$package"

modules=$(
  set -e
  need_wasm32 >&2
  cargo build --release -p throng-web -p throng-web-maps --target wasm32-unknown-unknown \
    --config 'target.wasm32-unknown-unknown.rustflags=["-Ctarget-feature=+simd128"]'
  echo "${CARGO_TARGET_DIR:-$target}/wasm32-unknown-unknown/release"
)
cargo run -q -p throng-web-bindgen -- "$modules/throng_web.wasm" "$package" throng
cargo run -q -p throng-web-bindgen -- "$modules/throng_web_maps.wasm" "$package" maps

cp engine/adapters/web/npm/* LICENSE-* "$package"
cp docs/web.md "$package/README.md"
version=$(cargo pkgid throng-web)
cd "$package"
npm pkg set "version=${version##*@}"
mv "$(npm pack --silent)" ../throng.tgz
echo "packed $target/web/throng.tgz"
