// Labels one chunk in workgroup memory, by rounds of hooking and flattening, after Shiloach and Vishkin.
//
// Every tile starts out pointing at the first tile of its run. In a round, each root that touches a lower root hooks
// under the lowest such, and then every tile is pointed at its root. A root that neither hooks nor is hooked has only
// neighbours that went under lower roots, so it hooks in the next round. The unfinished trees therefore halve every
// two rounds, and no path is longer than their number. That holds all loops together to about 17,000 iterations on
// any input, well under the 65,535 at which some drivers silently stop.

struct Joins {
    open: array<u32, 32>,
    east: array<u32, 32>,
    south: array<u32, 32>,
}

// A lane has four tiles of one row.
const LANES = 256u;
const MAX_ROUNDS = 20u;
const NONE = 0xffffu;

@group(0) @binding(0) var<storage, read> joins: array<Joins>;
@group(0) @binding(1) var<storage, read_write> labels: array<array<vec2<u32>, LANES>>;

var<workgroup> parents: array<atomic<u32>, 1024>;
var<workgroup> last_round_with_hooks: atomic<u32>;

// Other lanes do the same meanwhile, which only shortens the way: a parent is always an ancestor.
fn point_at_root(tile: u32) {
    var parent = atomicLoad(&parents[tile]);
    loop {
        let grandparent = atomicLoad(&parents[parent]);
        if grandparent == parent {
            return;
        }
        atomicStore(&parents[tile], grandparent);
        parent = grandparent;
    }
}

fn parents_of_four(first_tile: u32) -> vec4<u32> {
    return vec4(
        atomicLoad(&parents[first_tile]),
        atomicLoad(&parents[first_tile + 1u]),
        atomicLoad(&parents[first_tile + 2u]),
        atomicLoad(&parents[first_tile + 3u]),
    );
}

fn bits_at(row: u32, x: vec4<u32>) -> vec4<bool> {
    return ((vec4(row) >> x) & vec4(1u)) != vec4(0u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let chunk = group.x;
    let first_tile = lane * 4u;
    let y = first_tile / 32u;
    let x = first_tile % 32u + vec4(0u, 1u, 2u, 3u);
    let open = joins[chunk].open[y];

    // The last row stands in for the one below it, so each of its tiles is joined to itself.
    let y_below = min(y + 1u, 31u);
    let joined_south = bits_at(joins[chunk].south[y] & open & joins[chunk].open[y_below], x);

    let starts = ~((joins[chunk].east[y] & open & (open >> 1u)) << 1u);
    let runs = y * 32u + firstLeadingBit(vec4(starts) & (vec4(0xffffffffu) >> (31u - x)));
    for (var i = 0u; i < 4u; i++) {
        atomicStore(&parents[first_tile + i], runs[i]);
    }
    workgroupBarrier();

    for (var round = 1u; round <= MAX_ROUNDS; round++) {
        let here = parents_of_four(first_tile);
        let below = select(here, parents_of_four(y_below * 32u + x[0]), joined_south);
        workgroupBarrier();
        for (var i = 0u; i < 4u; i++) {
            if here[i] != below[i] {
                atomicMin(&parents[max(here[i], below[i])], min(here[i], below[i]));
                atomicStore(&last_round_with_hooks, round);
            }
        }
        if workgroupUniformLoad(&last_round_with_hooks) != round {
            break;
        }
        for (var i = 0u; i < 4u; i++) {
            point_at_root(first_tile + i);
        }
        workgroupBarrier();
    }

    let found = select(vec4(NONE), parents_of_four(first_tile), bits_at(open, x));
    labels[chunk][lane] = found.xz | (found.yw << vec2(16u));
}
