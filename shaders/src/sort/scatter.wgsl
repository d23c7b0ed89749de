// Moves the indices of a block to their new places, one key a lane in each round. One workgroup a block.
//
// Each lane sets its bit in a mask kept for its digit value. The bits below its own then count the keys of the round
// that must go before it, whichever lane ran first, and so the sort is stable.

const MASK_WORDS = LANES / 32u;

@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read> order: array<u32>;
@group(0) @binding(3) var<storage, read> earlier_counts: array<array<u32, LANES>>;
@group(0) @binding(4) var<storage, read> totals: array<u32, LANES>;
@group(0) @binding(5) var<storage, read_write> scattered: array<u32>;

var<workgroup> next_places: array<u32, LANES>;
var<workgroup> masks: array<array<atomic<u32>, LANES>, MASK_WORDS>;

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    next_places[lane] = sum_below(lane, totals[lane]) + earlier_counts[group.x][lane];
    let own_word = lane / 32u;
    let own_bit = 1u << (lane % 32u);

    let end = min((group.x + 1u) * BLOCK_KEYS, sort_pass.key_count);
    for (var start = group.x * BLOCK_KEYS; start < end; start += LANES) {
        let place = start + lane;
        var index = 0u;
        var value = 0u;
        if place < end {
            index = select(order[place], place, sort_pass.is_first != 0u);
            value = digit_of(keys[index]);
            atomicOr(&masks[own_word][value], own_bit);
        }
        workgroupBarrier();

        if place < end {
            var rank = countOneBits(atomicLoad(&masks[own_word][value]) & (own_bit - 1u));
            for (var word = 0u; word < own_word; word++) {
                rank += countOneBits(atomicLoad(&masks[word][value]));
            }
            scattered[next_places[value] + rank] = index;
        }
        workgroupBarrier();

        for (var word = 0u; word < MASK_WORDS; word++) {
            next_places[lane] += countOneBits(atomicExchange(&masks[word][lane], 0u));
        }
        workgroupBarrier();
    }
}
