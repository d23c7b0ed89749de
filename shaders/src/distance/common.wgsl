// What the three shaders of a flood share. The pages of all the floods of a batch are numbered as one list.

struct Page {
    // Its terrain's slot in the chunk cache, and its place in the list of prices or NONE.
    chunk: u32,
    prices: u32,
    // The slot that has its ways in, above four bits that count the directions.
    inward: u32,
    first_link: u32,
    link_count: u32,
    // The pages around it and itself, row by row, or NONE.
    around: array<u32, 9>,
}

struct Chunk {
    ways: array<u32, 256>,
    weights: array<u32, 512>,
}

struct Link {
    start: u32,
    end: u32,
    cost: u32,
    is_taken: u32,
}

const NONE = 0xffffffffu;
const FAR = 0x7fffffffu;
const SIDE = 32u;
const TILES = 1024u;
// A page's side, with a halo of tiles around it.
const SPAN = 34u;

// FAR less each tile's distance, so that a cleared buffer has reached nothing.
@group(0) @binding(0) var<storage, read_write> nearness: array<atomic<u32>>;

// A list of the pages that are due in one round, which are those in which a tile has improved. It is a list of words:
//
//   0 to 2      The size of the round's dispatch. Workgroup 0 has no page, and workgroup n has the list's page n - 1.
//   ROUND       The round's number.
//   LISTED + 2n The list's page n.
//   STAMPS + 2p The round for which page p was last listed here, so that none is listed twice.
const ROUND = 3u;
const LISTED = 4u;
const STAMPS = 5u;

fn offset_of(dir: u32) -> vec2<i32> {
    // For x and for y, two bits for each direction, from bit 0 up. They hold its offset plus one.
    return vec2<i32>((vec2(0x8246u, 0x0a19u) >> vec2(dir * 2u)) & vec2(3u)) - 1;
}

// The same as `packed_step_cost` in throng-primitives.
fn step_cost(weight: u32, prices: u32, dir: u32) -> u32 {
    let parts = (vec2(prices) >> (vec2(dir, dir + dir / 4u) % 4u * 8u)) & vec2(0xffu);
    let straight = weight + parts.x + parts.y;
    return select(straight, (straight * 17u / 12u) & ~1u, dir >= 4u);
}
