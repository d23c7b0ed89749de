// Counts how many keys of a block have each value of the digit. One workgroup a block.

@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> order: array<u32>;
@group(0) @binding(3) var<storage, read_write> counts: array<array<u32, LANES>>;

var<workgroup> tally: array<atomic<u32>, LANES>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let end = min((group.x + 1u) * BLOCK_KEYS, sort_pass.key_count);
    for (var place = group.x * BLOCK_KEYS + lane; place < end; place += LANES) {
        let index = select(order[place], place, sort_pass.is_first != 0u);
        atomicAdd(&tally[digit_of(keys[index])], 1u);
    }
    workgroupBarrier();
    counts[group.x][lane] = atomicLoad(&tally[lane]);
}
