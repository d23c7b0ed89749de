// Replaces each block's count by the count in all earlier blocks, and totals them. One workgroup a digit value.

@group(0) @binding(1) var<storage, read_write> counts: array<array<u32, LANES>>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let value = group.x;
    let blocks_per_lane = (sort_pass.block_count + LANES - 1u) / LANES;
    let start = lane * blocks_per_lane;
    let end = min(start + blocks_per_lane, sort_pass.block_count);

    var own = 0u;
    for (var block = start; block < end; block++) {
        own += counts[block][value];
    }
    var earlier = sum_below(lane, own);
    for (var block = start; block < end; block++) {
        let count = counts[block][value];
        counts[block][value] = earlier;
        earlier += count;
    }
    if lane == LANES - 1u {
        totals[value] = earlier;
    }
}
