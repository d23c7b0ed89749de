#!/usr/bin/env bash
# Plays the Bevy game under Xvfb with scripted input, and checks what its title reports. Arguments go to cargo.
# Screenshots are left in target/bevy-game.
set -euo pipefail
cd "$(dirname "$0")/.."
. tests/tools.sh
need_packages mesa-vulkan-drivers libvulkan1 xvfb xdotool imagemagick libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0

output=$target/bevy-game
# A dependency of bevy_render declares a newer Rust than it needs.
game=(--manifest-path engine/adapters/bevy/game/Cargo.toml --target-dir "$output" --locked --ignore-rust-version "$@")
cargo build "${game[@]}"

trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
rm -f "$output/display"
Xvfb -displayfd 3 -screen 0 1280x720x24 3>"$output/display" &
until [ -s "$output/display" ]; do sleep 0.1; done
export DISPLAY=:$(cat "$output/display") XDG_RUNTIME_DIR=$output
cargo run -q "${game[@]}" >"$output/log" 2>&1 &
player=$!
window=$(timeout 120 xdotool search --sync --name '^throng: ') || fail "no window: $(cat "$output/log")"
xdotool windowmove "$window" 0 0 windowfocus "$window"

# Reads a number from the title.
count() { xdotool getwindowname "$window" | grep -oP "$1 \K[0-9]+" || echo -1; }

# Waits until a number in the title passes a test, as in `expect red -lt 64`.
expect() {
  local deadline=$((SECONDS + 180))
  until [ "$(count "$1")" "$2" "$3" ]; do
    kill -0 $player && [ $SECONDS -lt $deadline ] || fail "$1 is $(count "$1"), not $2 $3: $(cat "$output/log")"
    sleep 0.1
  done
  echo "ok: $*"
}

# Each input gets frames of its own. A tile of the battle is 10 pixels wide.
input() { xdotool "$@" && sleep 1; }
point() { input mousemove $(($1 * 10 + 5)) $(($2 * 10 + 5)); }
drag() { point "$1" "$2" && input mousedown 1 && point "$3" "$4" && input mouseup 1; }
screenshot() { import -window root "$output/$1.png"; }

expect blue -eq 100
drag 5 25 14 45
expect selected -eq 50
drag 5 25 25 45
expect selected -eq 100

walls=$(count walls)
input keydown b && drag 30 20 30 39 && input keyup b
expect walls -eq $((walls + 20))

input key 5 key k && point 50 35 && input click 3
expect moving -gt 0
input key f key g key p && screenshot overlays && input key f key g key p
expect moving -eq 0
screenshot wedge

# The kernels run on Bevy's device while it configures its surface again and again.
input key 4 keydown a && point 110 35 && input click 3 && input keyup a
submissions=$(count submissions)
for size in "900 500" "1100 700" "640 480" "1000 400" "700 700" "1280 720"; do
  xdotool windowsize "$window" $size && sleep 0.4
done
expect submissions -gt "$submissions"
expect red -lt 60
screenshot battle
expect red -eq 0

input key h
expect red -eq 100000
expect moving -gt 50000
sleep 20 && screenshot horde
[ "$(convert "$output/horde.png" -fx 'r > 1.5 * g' -format '%[fx:mean > 0.005]' info:)" = 1 ] || fail "no horde is drawn"

xdotool key Escape
wait $player || fail "the game failed: $(cat "$output/log")"
! grep -E 'ERROR|taken over' "$output/log" || fail "the game reported errors"
echo "the game plays"
