//! The plain version of a labelling.

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use super::{Joins, Labels, NONE};

/// Rosenfeld and Pfaltz's two passes. A tile's parent is never higher than the tile, so the second needs no search.
pub fn label_chunk(joins: &Joins) -> Labels {
    let root = |parents: &Labels, mut tile: u16| {
        while parents[usize::from(tile)] != tile {
            tile = parents[usize::from(tile)];
        }
        tile
    };
    let mut parents = [NONE; CHUNK_TILES];
    for y in 0..CHUNK_SIDE {
        for x in (0..CHUNK_SIDE).filter(|x| joins.open[y] >> x & 1 != 0) {
            let tile = y * CHUNK_SIDE + x;
            let west = if x > 0 && joins.east[y] >> (x - 1) & 1 != 0 { parents[tile - 1] } else { NONE };
            let north = if y > 0 && joins.south[y - 1] >> x & 1 != 0 { parents[tile - CHUNK_SIDE] } else { NONE };
            parents[tile] = west.min(north).min(tile as u16);
            if west != north && west != NONE && north != NONE {
                let (one, other) = (root(&parents, west), root(&parents, north));
                parents[usize::from(one.max(other))] = one.min(other);
                parents[tile] = one.min(other);
            }
        }
    }
    for tile in 0..CHUNK_TILES {
        if parents[tile] != NONE {
            parents[tile] = parents[usize::from(parents[tile])];
        }
    }
    parents
}
