// The averaged policy: one workgroup a chunk, four tiles a lane, one in each component of a vector.

struct Weights {
    keep: u32,
    gain: u32,
    opposing: u32,
    crossing: u32,
    following: u32,
    stalled: u32,
    floor: u32,
    cap: u32,
}

const LANES = 256u;
const COUNTER_BITS = 6u;
const STALLS = 4u;
const MAX = vec4(0xffffu);

@group(0) @binding(0) var<uniform> weights: Weights;
@group(0) @binding(1) var<storage, read> traffic: array<array<vec4<u32>, LANES>>;
// Two averages a word, updated in place.
@group(0) @binding(2) var<storage, read_write> averages: array<array<array<vec2<u32>, LANES>, 5>>;
@group(0) @binding(3) var<storage, read_write> prices: array<array<vec4<u32>, LANES>>;
// Starts zeroed.
@group(0) @binding(4) var<storage, read_write> live: array<atomic<u32>>;

// The formula is these three functions. `averaged.rs` has the same three. Nothing here overflows 32 bits, so one
// clamp does for a chain of saturating steps.

fn scale(value: vec4<u32>, weight: u32) -> vec4<u32> {
    return (value * weight) >> vec4(16u);
}

fn average(previous: vec4<u32>, count: vec4<u32>) -> vec4<u32> {
    return min(scale(previous, weights.keep) + count * weights.gain, MAX);
}

fn price(here: ptr<function, array<vec4<u32>, 5>>, heading: u32) -> vec4<u32> {
    let sum = scale((*here)[(heading + 2u) % 4u], weights.opposing)
        + scale((*here)[(heading + 1u) % 4u], weights.crossing)
        + scale((*here)[(heading + 3u) % 4u], weights.crossing)
        + scale((*here)[heading], weights.following)
        + scale((*here)[STALLS], weights.stalled);
    return min(max(min(sum, MAX), vec4(weights.floor)) - weights.floor, vec4(weights.cap));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let chunk = group.x;
    let counters = traffic[chunk][lane];
    var here: array<vec4<u32>, 5>;
    var any_average = vec4(0u);
    for (var counter = 0u; counter < 5u; counter++) {
        let previous = (averages[chunk][counter][lane].xxyy >> vec4(0u, 16u, 0u, 16u)) & MAX;
        let updated = average(previous, (counters >> vec4(counter * COUNTER_BITS)) % (1u << COUNTER_BITS));
        averages[chunk][counter][lane] = updated.xz | (updated.yw << vec2(16u));
        here[counter] = updated;
        any_average |= updated;
    }

    var packed_prices = vec4(0u);
    for (var heading = 0u; heading < 4u; heading++) {
        packed_prices |= price(&here, heading) << vec4(heading * 8u);
    }
    prices[chunk][lane] = packed_prices;

    // Without an average there is no price.
    if any(any_average != vec4(0u)) {
        atomicStore(&live[chunk], 1u);
    }
}
