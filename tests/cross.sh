#!/usr/bin/env bash
# Plays the golden files on other platforms: tests/cross.sh [aarch64] [wasm32] [swiftshader], by default all three.
# docs/determinism.md lists what each needs. CARGO_FLAGS are passed on to cargo.
set -euo pipefail
cd "$(dirname "$0")/.."
output=${CARGO_TARGET_DIR:-target}

build() {
  cargo build ${CARGO_FLAGS:-} --release -p throng-tests --no-default-features --bin golden --target "$1"
}

aarch64() {
  CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc build aarch64-unknown-linux-gnu
  qemu-aarch64 -L /usr/aarch64-linux-gnu "$output/aarch64-unknown-linux-gnu/release/golden"
}

wasm32() {
  build wasm32-unknown-unknown
  node -e 'WebAssembly.instantiate(fs.readFileSync(process.argv[1])).then(it => process.exit(it.instance.exports.main()))' \
    "$output/wasm32-unknown-unknown/release/golden.wasm"
}

swiftshader() {
  THRONG_REQUIRE_GPU=1 VK_ICD_FILENAMES=${SWIFTSHADER_ICD:-/usr/lib/chromium/vk_swiftshader_icd.json} \
    cargo test ${CARGO_FLAGS:-} --workspace --test simulation golden::they_play_on_the_gpu
}

[ $# -gt 0 ] || set -- aarch64 wasm32 swiftshader
for platform in "$@"; do
  case $platform in
    aarch64 | wasm32 | swiftshader) "$platform" ;;
    *) echo "unknown platform: $platform" >&2 && exit 2 ;;
  esac
  echo "$platform: the golden files play as recorded"
done
