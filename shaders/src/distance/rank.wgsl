// Turns distances into flow cells, as `rank.rs` does, finds the links that are taken, and flags each page whose
// distances are not final. One workgroup a page, four tiles a lane.

struct WasteLimits {
    tie: i32,
    fair: i32,
}

const LANES = 256u;
const NARROW_LIMIT = 0x3fffffffu;
const UNSETTLED = 1u;
const TOO_FAR = 2u;

@group(0) @binding(6) var<storage, read_write> flow_cells: array<u32>;
// Starts zeroed.
@group(0) @binding(7) var<storage, read_write> page_flags: array<atomic<u32>>;
@group(0) @binding(8) var<uniform> limits: WasteLimits;

// The page and the halo of tiles around it.
var<workgroup> span_distances: array<u32, SPAN * SPAN>;
var<workgroup> span_weights: array<u32, SPAN * SPAN>;
var<workgroup> span_prices: array<u32, SPAN * SPAN>;

// A flow cell, with the bits that `flow_cell.rs` draws.
fn rank(page: u32, tile: u32) -> u32 {
    let place = (tile / SIDE + 1u) * SPAN + tile % SIDE + 1u;
    let here = span_distances[place];
    if here == FAR {
        return 0u;
    }
    if here > NARROW_LIMIT {
        atomicOr(&page_flags[page], TOO_FAR);
    }
    let ways = ways_at(page, tile);
    var best = 0u;
    var nearer = 0u;
    var least_wasteful = 0u;
    var least_waste = 0x7fffffff;
    for (var dir = 0u; dir < 8u; dir++) {
        let bit = 1u << dir;
        let there = u32(i32(place) + offset_of(dir).y * i32(SPAN) + offset_of(dir).x);
        if (ways & bit) == 0u || span_distances[there] == FAR {
            continue;
        }
        let change = bitcast<i32>(span_distances[there] - here);
        let waste = change + i32(step_cost(span_weights[there], span_prices[there], dir));
        if change < 0 && waste <= limits.fair {
            nearer |= bit;
            best |= select(0u, bit, waste <= limits.tie);
        } else if waste <= least_waste {
            least_wasteful = select(least_wasteful, 0u, waste < least_waste) | bit;
            least_waste = waste;
        }
    }
    let cheapest = best | least_wasteful;
    let cell = (cheapest & 0xfu) | ((nearer & 0xfu) << 4u) | ((cheapest & 0xf0u) << 4u) | ((nearer & 0xf0u) << 8u);
    return select(0u, cell, best != 0u);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let page = group.x;
    for (var place = lane; place < SPAN * SPAN; place += LANES) {
        let there = locate(page, place % SPAN, place / SPAN);
        span_distances[place] = FAR;
        if there.x != NONE {
            span_distances[place] = distance_at(there.x * TILES + there.y);
            span_weights[place] = weight_at(there.x, there.y);
            span_prices[place] = prices_at(there.x, there.y);
        }
    }
    workgroupBarrier();

    var four: array<u32, 4>;
    for (var i = 0u; i < 4u; i++) {
        four[i] = rank(page, lane * 4u + i);
    }
    let word = page * LANES + lane;
    if dir_count(page) == 4u {
        flow_cells[word] = four[0] | (four[1] << 8u) | (four[2] << 16u) | (four[3] << 24u);
    } else {
        flow_cells[word * 2u] = four[0] | (four[1] << 16u);
        flow_cells[word * 2u + 1u] = four[2] | (four[3] << 16u);
    }

    for (var index = lane; index < pages[page].link_count; index += LANES) {
        let at = pages[page].first_link + index;
        let onward = distance_at(links[at].end);
        links[at].is_taken = u32(onward != FAR && distance_at(links[at].start) == onward + links[at].cost);
    }
    if lane == 0u && due[STAMPS + 2u * page] == due[ROUND] {
        atomicOr(&page_flags[page], UNSETTLED);
    }
}
