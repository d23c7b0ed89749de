#!/usr/bin/env bash
# Plays the golden files on other platforms: tests/cross.sh [aarch64] [wasm32] [swiftshader], by default all three.
# `wasm32-check` only checks that the default features compile there.
# CARGO_FLAGS are passed on to cargo.
#
# aarch64 needs the Rust target aarch64-unknown-linux-gnu, gcc-aarch64-linux-gnu and qemu-user. wasm32 needs node, and the
# Rust target or micromamba to fetch it. swiftshader needs Debian's chromium-common, or SWIFTSHADER_ICD.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/tools.sh

build() {
  cargo build ${CARGO_FLAGS:-} --release -p throng-tests --no-default-features "$@"
}

aarch64() {
  CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    build --bin golden --target aarch64-unknown-linux-gnu
  qemu-aarch64 -L /usr/aarch64-linux-gnu "$target/aarch64-unknown-linux-gnu/release/golden"
}

# With `gpu`, the engine has its default features.
wasm32() (
  need_wasm32
  build --features gpu --bin golden --bin defaults --target wasm32-unknown-unknown
  for program in golden defaults; do
    node -e 'WebAssembly.instantiate(fs.readFileSync(process.argv[1]))
      .then(it => process.exit(it.instance.exports.main()))' "${CARGO_TARGET_DIR:-$target}/wasm32-unknown-unknown/release/$program.wasm"
  done
)

wasm32-check() (
  need_wasm32
  cargo check ${CARGO_FLAGS:-} -p throng --target wasm32-unknown-unknown
)

swiftshader() {
  THRONG_REQUIRE_GPU=1 VK_ICD_FILENAMES=${SWIFTSHADER_ICD:-/usr/lib/chromium/vk_swiftshader_icd.json} \
    cargo test ${CARGO_FLAGS:-} --workspace --test simulation golden::they_play_on_the_gpu
}

[ $# -gt 0 ] || set -- aarch64 wasm32 swiftshader
for platform in "$@"; do
  case $platform in
    aarch64 | wasm32 | swiftshader) "$platform"; echo "$platform: the golden files play as recorded" ;;
    wasm32-check) "$platform" ;;
    *) echo "unknown platform: $platform" >&2 && exit 2 ;;
  esac
done
