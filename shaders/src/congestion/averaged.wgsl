// The averaged policy: one workgroup a chunk, four tiles a thread, one in each component of a vector.

struct Tariff {
    opposing: u32,
    crossing: u32,
    following: u32,
    stalled: u32,
    crowding: u32,
}

struct Weights {
    @size(32) wide: Tariff,
    @size(32) medium: Tariff,
    @size(32) narrow: Tariff,
    keep: u32,
    gain: u32,
    contraflow: u32,
    floor: u32,
    @size(16) cap: u32,
}

// Rows of bits.
struct Lanes {
    against: array<array<u32, 32>, 4>,
    narrow: array<u32, 32>,
    medium: array<u32, 32>,
}

// The tiles that had traffic, and where their counters begin.
struct UsedTiles {
    rows: array<u32, 32>,
    first: u32,
}

const THREADS = 256u;
const COUNTER_BITS = 6u;
const STALLS = 4u;
const MAX = vec4(0xffffu);

@group(0) @binding(0) var<uniform> weights: Weights;
@group(0) @binding(1) var<storage, read> used: array<UsedTiles>;
// From the first of the first chunk on.
@group(0) @binding(2) var<storage, read> traffic: array<u32>;
@group(0) @binding(3) var<storage, read> lanes: array<Lanes>;
// Two averages a word, updated in place.
@group(0) @binding(4) var<storage, read_write> averages: array<array<array<vec2<u32>, THREADS>, 5>>;
@group(0) @binding(5) var<storage, read_write> prices: array<array<vec4<u32>, THREADS>>;
// Starts zeroed.
@group(0) @binding(6) var<storage, read_write> price_sums: array<atomic<u32>>;

// The formula is these three functions. `averaged.rs` has the same three. Nothing here overflows 32 bits, so one
// clamp does for a chain of saturating steps.

fn scale(value: vec4<u32>, weight: u32) -> vec4<u32> {
    return (value * weight) >> vec4(16u);
}

fn average(previous: vec4<u32>, count: vec4<u32>) -> vec4<u32> {
    return min(scale(previous, weights.keep) + count * weights.gain, MAX);
}

fn price(here: ptr<function, array<vec4<u32>, 5>>, heading: u32, tariff: Tariff, is_against: vec4<bool>) -> vec4<u32> {
    let density = min(4u * ((*here)[0] + (*here)[1] + (*here)[2] + (*here)[3] + (*here)[STALLS]), MAX);
    let square = (density * density) >> vec4(16u);
    let sum = scale((*here)[(heading + 2u) % 4u], tariff.opposing)
        + scale((*here)[(heading + 1u) % 4u], tariff.crossing)
        + scale((*here)[(heading + 3u) % 4u], tariff.crossing)
        + scale((*here)[heading], tariff.following)
        + scale((*here)[STALLS], tariff.stalled)
        + scale((square * square) >> vec4(16u), tariff.crowding)
        + select(vec4(0u), scale(density, weights.contraflow), is_against);
    return min(max(min(sum, MAX), vec4(weights.floor)) - weights.floor, vec4(weights.cap));
}

// The counters of the tiles in row `y` that have these bits.
fn counters_at(chunk: u32, y: u32, bits: vec4<u32>) -> vec4<u32> {
    var first = used[chunk].first - used[0].first;
    for (var above = 0u; above < y; above++) {
        first += countOneBits(used[chunk].rows[above]);
    }
    let row = used[chunk].rows[y];
    var counters = vec4(0u);
    for (var tile = 0u; tile < 4u; tile++) {
        if (row & bits[tile]) != 0u {
            counters[tile] = traffic[first + countOneBits(row & (bits[tile] - 1u))];
        }
    }
    return counters;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let chunk = group.x;
    let y = thread / 8u;
    let bits = vec4(1u, 2u, 4u, 8u) << vec4(thread % 8u * 4u);
    let counters = counters_at(chunk, y, bits);
    var here: array<vec4<u32>, 5>;
    for (var counter = 0u; counter < 5u; counter++) {
        let previous = (averages[chunk][counter][thread].xxyy >> vec4(0u, 16u, 0u, 16u)) & MAX;
        let updated = average(previous, (counters >> vec4(counter * COUNTER_BITS)) % (1u << COUNTER_BITS));
        averages[chunk][counter][thread] = updated.xz | (updated.yw << vec2(16u));
        here[counter] = updated;
    }

    var packed_prices = vec4(0u);
    var sums = vec4(0u);
    let is_narrow = (vec4(lanes[chunk].narrow[y]) & bits) != vec4(0u);
    let is_medium = (vec4(lanes[chunk].medium[y]) & bits) != vec4(0u);
    for (var heading = 0u; heading < 4u; heading++) {
        let is_against = (vec4(lanes[chunk].against[heading][y]) & bits) != vec4(0u);
        let wide = price(&here, heading, weights.wide, is_against);
        let medium = price(&here, heading, weights.medium, is_against);
        let narrow = price(&here, heading, weights.narrow, is_against);
        let own = select(select(wide, medium, is_medium), narrow, is_narrow);
        packed_prices |= own << vec4(heading * 8u);
        sums += own;
    }
    prices[chunk][thread] = packed_prices;
    if any(sums != vec4(0u)) {
        atomicAdd(&price_sums[chunk], dot(sums, vec4(1u)));
    }
}
