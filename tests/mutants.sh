#!/usr/bin/env bash
# Shows that the golden files guard each number that decides a result: tests/mutants.sh [PATTERN]
# In a copy of the tree, it makes each change in tests/mutants.txt whose line matches, and expects them to fail.
set -euo pipefail
cd "$(dirname "$0")/.."
copy=$PWD/target/mutants
mkdir -p "$copy"
git ls-files --cached --others --exclude-standard | tar -cf - -T - | tar -xmf - -C "$copy"
cd "$copy"

build() {
  cargo build -q --target-dir target -p throng-tests --no-default-features --bin golden
}

build
RUST_BACKTRACE=0 target/debug/golden
caught=0 missed=0
while IFS='|' read -r file old new; do
  original=$(<"$file")
  [[ $original == *"$old"* ]] || { echo "$file has no \`$old\`" >&2 && exit 2; }
  printf '%s\n' "${original/"$old"/"$new"}" >"$file"
  build
  if failure=$(RUST_BACKTRACE=0 target/debug/golden 2>&1); then
    echo "MISSED  $file: $new" && missed=$((missed + 1))
  else
    echo "caught  $file: $new: ${failure//$'\n'/ }" && caught=$((caught + 1))
  fi
  printf '%s\n' "$original" >"$file"
done < <(grep '^[a-z]' tests/mutants.txt | grep -E -- "${1:-}")
echo "$caught caught, $missed missed"
[ "$missed" = 0 ] && [ "$caught" != 0 ]
