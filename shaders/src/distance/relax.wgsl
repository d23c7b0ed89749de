// One round: each page that is due settles in workgroup memory, and offers its distances to the pages around and along
// its links. This is the block form of Jeong and Whitaker's fast iterative method.
//
// Within a page, four teams of 32 lanes sweep across it at once, one in each straight direction. A distance only ever
// falls, to the length of a real way, so the order of lanes and of workgroups cannot change the fixed point. A page
// that has not settled after MAX_PASSES is due again, which holds the loops to about 3,000 iterations.

const LANES = 128u;
const MAX_PASSES = 16u;
// Rows have odd lengths, so that the tiles of a column lie in different banks of memory.
const SHEET_ROW = SPAN + 1u;
const TERRAIN_ROW = SIDE + 1u;

@group(0) @binding(6) var<storage, read_write> next_due: array<atomic<u32>>;
// Three lists take turns, since the one that sizes a dispatch cannot be written in it. This one was the last round's.
@group(0) @binding(7) var<storage, read_write> spent_due: array<u32>;

// The page's distances. The halo holds its offers.
var<workgroup> sheet: array<atomic<u32>, SPAN * SHEET_ROW>;
// For each tile, x is `ways in << 16 | weight`, and y is its four prices.
var<workgroup> terrain: array<vec2<u32>, SIDE * TERRAIN_ROW>;
// The number of the last pass that is known to be needed.
var<workgroup> last_pass: atomic<u32>;

fn place_of(at: vec2<i32>) -> u32 {
    return u32(at.y + 1) * SHEET_ROW + u32(at.x + 1);
}

fn position_of(tile: u32) -> vec2<i32> {
    return vec2(i32(tile % SIDE), i32(tile / SIDE));
}

// Offers the tile in `dir` the way through this one, and says whether that is an improvement.
fn spread(at: vec2<i32>, here: u32, tile: vec2<u32>, dir: u32) -> bool {
    if (tile.x & (0x10000u << dir)) == 0u {
        return false;
    }
    let offer = here + step_cost(tile.x & 0xffffu, tile.y, dir ^ 2u);
    return offer < atomicMin(&sheet[place_of(at + offset_of(dir))], offer);
}

fn sweep(dir: u32, line: i32) -> bool {
    let ahead = offset_of(dir);
    var at = select(select(vec2(0), vec2(i32(SIDE) - 1), ahead < vec2(0)), vec2(line), ahead == vec2(0));
    var has_improved = false;
    for (var step = 0u; step < SIDE; step++) {
        let here = atomicLoad(&sheet[place_of(at)]);
        if here != FAR {
            let tile = terrain[u32(at.y) * TERRAIN_ROW + u32(at.x)];
            let straight = spread(at, here, tile, dir);
            let right = spread(at, here, tile, 4u + dir);
            let left = spread(at, here, tile, 4u + (dir + 3u) % 4u);
            has_improved = has_improved || straight || right || left;
        }
        at += ahead;
    }
    return has_improved;
}

fn improves(node: u32, offer: u32) -> bool {
    return offer < FAR && atomicMax(&nearness[node], FAR - offer) < FAR - offer;
}

fn make_due(page: u32) {
    let round = due[ROUND] + 1u;
    if atomicExchange(&next_due[STAMPS + 2u * page], round) != round {
        atomicStore(&next_due[LISTED + 2u * (atomicAdd(&next_due[0], 1u) - 1u)], page);
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    if group.x == 0u {
        if lane == 0u {
            atomicStore(&next_due[ROUND], due[ROUND] + 1u);
            spent_due[0] = 1u;
        }
        return;
    }
    let page = due[LISTED + 2u * (group.x - 1u)];
    if lane == 0u {
        atomicStore(&last_pass, 1u);
    }

    for (var place = lane; place < SPAN * SHEET_ROW; place += LANES) {
        // The halo wraps round to a large number.
        let at = vec2(place % SHEET_ROW, place / SHEET_ROW) - 1u;
        var known = FAR;
        if all(at < vec2(SIDE)) {
            let tile = at.y * SIDE + at.x;
            known = distance_at(page * TILES + tile);
            terrain[at.y * TERRAIN_ROW + at.x] =
                vec2((ways_in_at(page, tile) << 16u) | weight_at(page, tile), prices_at(page, tile));
        }
        atomicStore(&sheet[place], known);
    }
    workgroupBarrier();

    var is_settled = false;
    for (var number = 1u; number <= MAX_PASSES; number++) {
        if sweep(lane / SIDE, i32(lane % SIDE)) {
            atomicStore(&last_pass, number + 1u);
        }
        if workgroupUniformLoad(&last_pass) == number {
            is_settled = true;
            break;
        }
    }
    if !is_settled && lane == 0u {
        make_due(page);
    }

    for (var place = lane; place < SPAN * SPAN; place += LANES) {
        let x = place % SPAN;
        let y = place / SPAN;
        let there = locate(page, x, y);
        if there.x != NONE {
            if improves(there.x * TILES + there.y, atomicLoad(&sheet[y * SHEET_ROW + x])) && there.x != page {
                make_due(there.x);
            }
        }
    }
    for (var index = lane; index < pages[page].link_count; index += LANES) {
        let link = links[pages[page].first_link + index];
        if improves(link.start, atomicLoad(&sheet[place_of(position_of(link.end % TILES))]) + link.cost) {
            make_due(link.start / TILES);
        }
    }
}
