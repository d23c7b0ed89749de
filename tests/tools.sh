# Installs what the test scripts need. They source it from the root of the checkout.

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

fail() { echo "$*" >&2 && exit 1; }

# Debian's packages.
need_packages() {
  ! dpkg -s "$@" >/dev/null 2>&1 || return 0
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# conda-forge's packages, in a folder of `target`: need_conda FOLDER PACKAGE...
need_conda() {
  [ -d "$target/$1/conda-meta" ] || micromamba create -qy -p "$target/$1" --override-channels -c conda-forge "${@:2}"
}

# Takes conda-forge's toolchain if the usual one lacks the target. It gets a folder of its own to build in.
need_wasm32() {
  [ ! -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ] || return 0
  command -v micromamba >/dev/null || fail "Rust has no wasm32 library: run \`rustup target add wasm32-unknown-unknown\`"
  need_conda wasm32-toolchain --no-deps \
    rust=1.96 rust-std-wasm32-unknown-unknown=1.96 "rust-std-$(rustc --print host-tuple)=1.96"
  export PATH=$target/wasm32-toolchain/bin:$PATH CARGO_TARGET_DIR=$target/wasm32-toolchain/target
}
