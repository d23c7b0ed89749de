#!/usr/bin/env bash
# Builds and runs the Rust programs in each earlier release's README and manual, against this checkout.
set -euo pipefail
cd "$(dirname "$0")/.."
releases=(085eff5)

# The same build as that of the tests, so that it is shared. rustdoc needs each library's path.
externs=$(cargo test --workspace --no-run --message-format json | python3 -c '
import json, sys
names = "throng throng_jobs throng_bevy throng_hecs throng_flecs bevy_app bevy_ecs hecs flecs_ecs".split()
for message in map(json.loads, sys.stdin):
    if message["reason"] == "compiler-artifact" and (name := message["target"]["name"]) in names:
        print(*(f"--extern={name}={path}" for path in message["filenames"] if path.endswith(".rlib")))')
libraries=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/deps

for release in "${releases[@]}"; do
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  git archive "$release" README.md docs tests | tar -xC "$scratch"
  for page in $(grep -l '^```rust' "$scratch"/README.md "$scratch"/docs/*.md); do
    # The programs name files from within tests/.
    rustdoc --test --edition 2024 -L "$libraries" $externs --test-run-directory "$scratch/tests" "$page"
  done
  rm -rf "$scratch"
done
