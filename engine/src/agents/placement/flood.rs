//! The search that defines "the nearest free tile" for rules that have no [windows](super::window). It decides results.
//!
//! It floods outwards from an origin, always from the tile that is nearest by Manhattan distance, and never into a wall.
//! It ends when all tiles at its front lie beyond the [horizon](Vicinity::horizon) of the nearest free tile that
//! it has met.
//!
//! It is also the last resort of a search by windows, and unlike that, it follows one-way edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::vicinity::Vicinity;
use crate::Tile;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, TileSet, body_bounds};

/// A search that can go on where it stopped, for the next of a crowd. So long as no tile has become free, that gives
/// the same answer as a new search would, since with fewer free tiles a search ends no sooner.
#[derive(Debug)]
pub(super) struct NearestFlood {
    /// Tiles that the flood has reached and not yet spread from, by their distance.
    front: BinaryHeap<Reverse<(u32, Tile)>>,
    /// Tiles that have left the front, and have not been found occupied.
    found: BinaryHeap<Reverse<(u32, Tile)>>,
    seen: TileSet,
}

impl NearestFlood {
    pub fn new(vicinity: Vicinity<'_>) -> NearestFlood {
        let mut seen = TileSet::default();
        seen.extend(vicinity.world.grid.index_of(vicinity.origin));
        NearestFlood { front: [Reverse((0, vicinity.origin))].into(), found: BinaryHeap::new(), seen }
    }

    /// The nearest anchor that `is_free`. The vicinity must be the same in each call.
    pub fn find(&mut self, vicinity: Vicinity<'_>, is_free: impl Fn(TileIndex) -> bool) -> Option<Tile> {
        loop {
            let Some(&Reverse((distance, tile))) = self.found.peek() else {
                self.spread(vicinity)?;
                continue;
            };
            if !vicinity.world.grid.index_of(tile).is_some_and(&is_free) {
                self.found.pop();
                continue;
            }
            if self.front.peek().is_none_or(|&Reverse((next, _))| next > vicinity.horizon(distance)) {
                return Some(tile);
            }
            self.spread(vicinity);
        }
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        (self.front.capacity() + self.found.capacity()) * size_of::<(u32, Tile)>() + self.seen.bytes()
    }

    /// Finds one more tile, if there is any.
    fn spread(&mut self, vicinity: Vicinity<'_>) -> Option<()> {
        let nearest @ Reverse((_, tile)) = self.front.pop()?;
        let is_in_wall = !vicinity.is_walkable(tile);
        let body = body_bounds(tile, vicinity.size);
        let is_free = |&dir: &Dir| vicinity.fences().is_none_or(|it| !it.bars(&vicinity.world.grid, body, dir));
        for next in Dirs::STRAIGHT.iter().filter(is_free).map(|dir| tile.beside(dir)) {
            let tile_index = vicinity.world.grid.index_of(next).filter(|_| is_in_wall || vicinity.is_walkable(next));
            if tile_index.is_some_and(|tile_index| self.seen.insert(tile_index)) {
                self.front.push(Reverse((next.manhattan(vicinity.origin), next)));
            }
        }
        self.found.push(nearest);
        Some(())
    }
}
