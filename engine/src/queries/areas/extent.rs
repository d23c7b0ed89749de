//! How much of the world a set of tiles takes.

use crate::base::direction::set_bits;
use crate::base::grid::{CHUNK_SIDE, TileIndex};
use crate::world::nav::Nav;
use crate::{Rect, Tile};

/// Sums up a set of tiles that is not empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub first_tile: Tile,
    pub tile_count: u64,
    pub bounds: Rect,
}

impl Extent {
    pub fn of(tile: Tile) -> Extent {
        Extent { first_tile: tile, tile_count: 1, bounds: Rect::new(tile, tile) }
    }

    /// Takes in a set that shares no tile with this one.
    #[inline]
    pub fn add(&mut self, other: Extent) {
        self.first_tile = self.first_tile.min(other.first_tile);
        self.tile_count += other.tile_count;
        self.bounds = self.bounds.including(other.bounds.low()).including(other.bounds.high());
    }
}

/// The open tiles of a chunk, in order.
pub(super) fn open_tile_indices(nav: &Nav, chunk: usize) -> impl Iterator<Item = TileIndex> {
    let rows = nav.chunk(chunk).open.iter().enumerate();
    rows.flat_map(move |(y, &row)| set_bits(row.into()).map(move |x| TileIndex::new(chunk, y * CHUNK_SIDE + x)))
}
