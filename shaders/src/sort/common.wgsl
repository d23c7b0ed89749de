// What the three shaders of a sorting pass share. A workgroup has one lane for each value of a digit.

struct SortPass {
    key_count: u32,
    block_count: u32,
    shift: u32,
    mask: u32,
    // The first pass takes the keys as they lie, and later ones in the order that the pass before left.
    is_first: u32,
}

const LANES = 256u;
const BLOCK_KEYS = 4096u;

@group(0) @binding(0) var<uniform> sort_pass: SortPass;

var<workgroup> sums: array<u32, LANES>;

fn digit_of(key: u32) -> u32 {
    return (key >> sort_pass.shift) & sort_pass.mask;
}

// The sum of `term` over all lower lanes, by Hillis and Steele's scan. Every lane must call it.
fn sum_below(lane: u32, term: u32) -> u32 {
    var sum = term;
    for (var distance = 1u; distance < LANES; distance *= 2u) {
        sums[lane] = sum;
        workgroupBarrier();
        if lane >= distance {
            sum += sums[lane - distance];
        }
        workgroupBarrier();
    }
    return sum - term;
}
