// Reads pages, for the two shaders that have a workgroup for each.

@group(0) @binding(1) var<storage, read> due: array<u32>;
@group(0) @binding(2) var<storage, read> pages: array<Page>;
@group(0) @binding(3) var<storage, read> chunks: array<Chunk>;
@group(0) @binding(4) var<storage, read> price_list: array<array<u32, TILES>>;
@group(0) @binding(5) var<storage, read_write> links: array<Link>;

fn dir_count(page: u32) -> u32 {
    return pages[page].inward & 0xfu;
}

fn ways_in_slot(page: u32, slot: u32, tile: u32) -> u32 {
    let ways = chunks[slot].ways[tile / 4u] >> (tile % 4u * 8u);
    return ways & ((1u << dir_count(page)) - 1u);
}

// The directions in which a step leaves a tile.
fn ways_at(page: u32, tile: u32) -> u32 {
    return ways_in_slot(page, pages[page].chunk, tile);
}

// The directions from which a step enters it.
fn ways_in_at(page: u32, tile: u32) -> u32 {
    return ways_in_slot(page, pages[page].inward >> 4u, tile);
}

fn weight_at(page: u32, tile: u32) -> u32 {
    return (chunks[pages[page].chunk].weights[tile / 2u] >> (tile % 2u * 16u)) & 0xffffu;
}

fn prices_at(page: u32, tile: u32) -> u32 {
    let index = pages[page].prices;
    if index == NONE {
        return 0u;
    }
    return price_list[index][tile];
}

// Takes a place in `page` with its halo, and returns the page that holds that tile, or NONE, and its index there.
fn locate(page: u32, x: u32, y: u32) -> vec2<u32> {
    let at = vec2(x, y) + (SIDE - 1u);
    return vec2(pages[page].around[at.y / SIDE * 3u + at.x / SIDE], at.y % SIDE * SIDE + at.x % SIDE);
}

fn distance_at(node: u32) -> u32 {
    return FAR - atomicLoad(&nearness[node]);
}
