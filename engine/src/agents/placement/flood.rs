//! The search that defines "the nearest free tile". It decides results.
//!
//! It floods outwards from an origin, always from the tile that is nearest by Manhattan distance, and never into a wall.
//! It ends when all tiles at its front lie beyond the [horizon](Vicinity::horizon) of the nearest free tile that
//! it has met.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, TileSet, body_bounds};
use crate::rules::PlacementRules;
use crate::world::terrain::{Abilities, World};
use crate::{Error, Tile};

/// Where a search starts, and what is a wall to it. An origin within a wall is left by the shortest way.
#[derive(Clone, Copy)]
pub(in crate::agents) struct Vicinity<'a> {
    pub origin: Tile,
    pub world: &'a World,
    abilities: &'a Abilities,
    /// The side of the body that the search moves. One that has no room at the origin would start within a wall and leave
    /// it on either side, so then a single tile is moved.
    size: u8,
    /// The tiles that are walls too, if there are any.
    is_barred: Option<&'a dyn Fn(TileIndex) -> bool>,
    rules: &'a PlacementRules,
}

impl<'a> Vicinity<'a> {
    /// `origin` must be in the world.
    pub fn new(world: &'a World, abilities: &'a Abilities, origin: Tile, rules: &'a PlacementRules) -> Vicinity<'a> {
        let whole = Vicinity { origin, world, abilities, size: abilities.size, is_barred: None, rules };
        if whole.is_walkable(origin) { whole } else { Vicinity { size: 1, ..whole } }
    }

    /// The same with more walls, of which none may lie under the body at the origin.
    pub fn barred_where(self, is_barred: &'a dyn Fn(TileIndex) -> bool) -> Vicinity<'a> {
        Vicinity { is_barred: Some(is_barred), ..self }
    }

    /// The same from another origin, which must be walkable.
    pub fn around(self, origin: Tile) -> Vicinity<'a> {
        Vicinity { origin, ..self }
    }

    /// How far from the origin the way to a tile at this distance may lead. With a longer way it is behind a wall.
    pub fn horizon(&self, distance: u32) -> u32 {
        if distance <= self.rules.adjacent_tiles { distance } else { distance + self.rules.detour_tiles }
    }

    #[inline]
    pub fn is_walkable(&self, anchor: Tile) -> bool {
        let is_open =
            |at| self.abilities.walks(self.world, at) && self.is_barred.is_none_or(|is_barred| !is_barred(at));
        let walks = |tile| self.world.grid.index_of(tile).is_some_and(is_open);
        if self.size == 1 { walks(anchor) } else { body_bounds(anchor, self.size).tiles().all(walks) }
    }
}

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
    pub fn find(&mut self, vicinity: Vicinity<'_>, is_free: impl Fn(TileIndex) -> bool) -> Result<TileIndex, Error> {
        loop {
            let Some(&Reverse((distance, tile))) = self.found.peek() else {
                self.spread(vicinity).ok_or(Error::NoRoom(vicinity.origin))?;
                continue;
            };
            let Some(tile_index) = vicinity.world.grid.index_of(tile).filter(|&tile_index| is_free(tile_index)) else {
                self.found.pop();
                continue;
            };
            if self.front.peek().is_none_or(|&Reverse((next, _))| next > vicinity.horizon(distance)) {
                return Ok(tile_index);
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
        for next in Dirs::STRAIGHT.iter().map(|dir| dir.offset()).map(|(dx, dy)| tile.offset(dx, dy)) {
            let tile_index = vicinity.world.grid.index_of(next).filter(|_| is_in_wall || vicinity.is_walkable(next));
            if tile_index.is_some_and(|tile_index| self.seen.insert(tile_index)) {
                self.front.push(Reverse((next.manhattan(vicinity.origin), next)));
            }
        }
        self.found.push(nearest);
        Some(())
    }
}
