//! The distances from all tiles to a set of them, for a game to read.

use std::fmt;

use super::dijkstra::DistancePages;
use super::distance::Distance;
use crate::Tile;
use crate::base::grid::{CHUNK_TILES, Grid, TileIndex};

/// For each tile, the cost of a cheapest way from there to the nearest of some goals.
///
/// It is the answer of [`Paths::distance_map`](crate::Paths::distance_map), and borrows nothing: it stays as it is when
/// the world changes. It takes 8 bytes for each tile of the 32×32 chunks that it reaches.
#[derive(Clone)]
#[doc(alias("Dijkstra map", "distance field", "heat map"))]
pub struct DistanceMap {
    pub(super) grid: Grid,
    pub(super) distances: DistancePages,
}

impl DistanceMap {
    /// A tile's distance. There is none beyond the limit, where no way leads to a goal, or outside the world.
    #[inline]
    pub fn get(&self, tile: impl Into<Tile>) -> Option<Distance> {
        self.distances.get(self.grid.index_of(tile.into())?)
    }

    /// Each tile that has a distance, with it. They come chunk by chunk, in the same order on every machine.
    pub fn iter(&self) -> impl Iterator<Item = (Tile, Distance)> {
        let chunks = self.distances.chunks().into_iter();
        let tiles = chunks.flat_map(|chunk| (0..CHUNK_TILES).map(move |local| TileIndex::new(chunk, local)));
        tiles.filter_map(|tile_index| Some((self.grid.tile(tile_index), self.distances.get(tile_index)?)))
    }
}

impl fmt::Debug for DistanceMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DistanceMap").finish_non_exhaustive()
    }
}
