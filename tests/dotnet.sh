#!/usr/bin/env bash
# Packs the C# layer with the C library, and runs a program and the manual's first sample against that package.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/tools.sh
need_conda dotnet dotnet-sdk=8
export DOTNET_ROOT=$target/dotnet/lib/dotnet DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
PATH=$DOTNET_ROOT:$PATH
c=$PWD/engine/adapters/c

# This is the build that `cargo test --workspace` makes too.
cargo build --workspace --lib --bins --tests
expected=$("$target/debug/throng-adapter-tests")

for call in $(grep -oP '\bthrong_\w+(?=\()' "$c/include/throng.h"); do
  grep -qw "$call" --exclude=Native.cs "$c"/csharp/Runtime/*.cs || fail "the layer lacks $call"
done

version=$(cargo pkgid throng-c)
for file in Throng.csproj package.json; do
  grep -qF "${version##*@}" "$c/csharp/$file" || fail "$file has another version than the library"
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export NUGET_PACKAGES=$scratch/installed DOTNET_CLI_HOME=$scratch
mkdir "$scratch/feed" "$scratch/sample"
cp -r "$c/csharp" "$c/tests/dotnet" "$scratch"
awk '/^```csharp/ { inside = 1; next } inside && /^```/ { exit } inside' docs/csharp.md >"$scratch/sample/Program.cs"
grep -v StartupObject "$c/tests/dotnet/Tests.csproj" >"$scratch/sample/Sample.csproj"
cd "$scratch"

quietly=(--source "$scratch/feed" --disable-build-servers --verbosity quiet)
dotnet pack csharp "${quietly[@]}" --output feed -p:NativeLibrary="$target/debug/libthrong_c.so"
dotnet build dotnet "${quietly[@]}" --output built/tests
dotnet build sample "${quietly[@]}" --output built/sample
ending=$(built/tests/Tests "$c/../adapter-tests/script.txt")
[ "$ending" = "$expected" ] || fail "the script ends with $ending in C#, and with $expected in Rust"
built/sample/Sample | grep 'has arrived' || fail "the sample reported no arrival"
echo "the C# layer works, and the script ends with $ending"
