// The classic policy: one workgroup a chunk, four tiles a lane.

const LANES = 256u;

@group(0) @binding(0) var<uniform> unit: u32;
// Rows of 64 bits, low half first, with a halo of one tile.
@group(0) @binding(1) var<storage, read> occupied: array<array<vec2<u32>, 34>>;
@group(0) @binding(2) var<storage, read_write> prices: array<array<vec4<u32>, LANES>>;
// Starts zeroed.
@group(0) @binding(3) var<storage, read_write> price_sums: array<atomic<u32>>;

fn agents_at(row: vec2<u32>, x: vec4<u32>) -> vec4<u32> {
    return (select(vec4(row.x), vec4(row.y), x >= vec4(32u)) >> (x % 32u)) & vec4(1u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let chunk = group.x;
    let y = lane * 4u / 32u + 1u;
    let x = lane * 4u % 32u + vec4(1u, 2u, 3u, 4u);
    let row = occupied[chunk][y];
    let near = agents_at(row, x - 1u) + agents_at(row, x) + agents_at(row, x + 1u)
        + agents_at(occupied[chunk][y - 1u], x) + agents_at(occupied[chunk][y + 1u], x);
    let price = min(unit * min(near, vec4(3u)), vec4(255u));
    prices[chunk][lane] = price * 0x01010101u;
    let sum = 4u * dot(price, vec4(1u));
    if sum != 0u {
        atomicAdd(&price_sums[chunk], sum);
    }
}
