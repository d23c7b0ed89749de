#!/usr/bin/env bash
# Uses the last commit as a stranger would, outside the checkout: tests/package.sh [--debug].
#
# It installs the program from a git URL and from the packaged crates, runs both, and builds the README's example in a
# new project. All builds share one folder: CARGO_TARGET_DIR, if that is set. --debug builds sooner, and runs slower.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
case "$*" in
  "") install=() build=(--release) ;;
  --debug) install=(--debug --config profile.dev.package.throng.opt-level=0) build=() ;;
  *) echo "usage: $0 [--debug]" >&2 && exit 2 ;;
esac
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-$scratch/target}")
export CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false
cd "$scratch"

fail() { echo "$*" >&2 && exit 1; }

# Runs an installed program in the built-in city, and prints the state's hash.
main_job() {
  "$1/bin/throng" run --ticks 5 --json >"$1.json"
  grep -q '"agents": *100000' "$1.json" || fail "$1 did not run 100,000 agents"
  grep -o '"state_hash": *"[0-9a-f]*"' "$1.json"
}

git clone --quiet "$checkout" repository
rm -rf "$CARGO_TARGET_DIR/package"
(cd repository && cargo package --workspace --no-verify)
mkdir crates
patches=()
for archive in "$CARGO_TARGET_DIR"/package/*.crate; do
  tar -xmzf "$archive" -C crates
  crate=$scratch/crates/$(basename "$archive" .crate)
  grep -q '^publish = false' "$crate/Cargo.toml" && continue
  for file in README.md LICENSE-MIT LICENSE-APACHE; do
    [ -s "$crate/$file" ] && [ ! -L "$crate/$file" ] || fail "$crate lacks $file"
  done
  for key in description license readme documentation keywords categories rust-version; do
    grep -q "^$key = " "$crate/Cargo.toml" || fail "$crate has no $key"
  done
  # Until they are published, the crates find each other here.
  name=$(basename "${crate%-*}")
  case $name in
    throng | throng-jobs | throng-primitives | throng-shaders | throng-baselines) patches+=(--config "patch.crates-io.$name.path='$crate'") ;;
  esac
done

cargo install "${install[@]}" --git "file://$scratch/repository" --root from-git throng-cli
rm -rf repository
cargo install "${install[@]}" "${patches[@]}" --path crates/throng-cli-* --root from-crates
from_git=$(main_job from-git)
from_crates=$(main_job from-crates)
[ "$from_git" = "$from_crates" ] || fail "the two programs end in different states"

library=$(echo "$scratch"/crates/throng-[0-9]*)
cargo new --quiet --vcs none game
echo "throng = \"${library##*-}\"" >>game/Cargo.toml
awk '/^```rust/ { inside = 1; next } inside && /^```/ { exit } inside' "$library/README.md" >game/src/main.rs
cargo run "${build[@]}" "${patches[@]}" --manifest-path game/Cargo.toml >game.txt
grep -q arrive game.txt || fail "the README's example reported no arrival"
echo "both programs end with $from_git, and the README's example runs"
