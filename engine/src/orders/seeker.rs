//! Finds room for a body near a tile.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::direction::Dirs;
use crate::grid::{Spot, body_bounds};
use crate::terrain::{Abilities, World};
use crate::{Error, Tile};

/// The tiles around an origin, nearest first by Manhattan distance, that can be got to without crossing a wall.
///
/// An origin within a wall is left by the shortest way. A search can go on where it stopped, for the next of a crowd.
pub(super) struct Seeker<'a> {
    world: &'a World,
    abilities: &'a Abilities,
    pub origin: Tile,
    queue: BinaryHeap<Reverse<(u32, Tile)>>,
    seen: FxHashSet<Tile>,
}

impl<'a> Seeker<'a> {
    /// `origin` must be in the world. `world` and `abilities` say what a wall is.
    pub fn new(world: &'a World, abilities: &'a Abilities, origin: Tile) -> Seeker<'a> {
        Seeker { world, abilities, origin, queue: [Reverse((0, origin))].into(), seen: [origin].into_iter().collect() }
    }

    /// The next anchor that `is_free`.
    pub fn find(&mut self, is_free: impl Fn(Spot) -> bool) -> Result<Spot, Error> {
        let (world, abilities) = (self.world, self.abilities);
        let is_walkable = |anchor: Tile| {
            let mut body = body_bounds(anchor, abilities.size).tiles();
            body.all(|tile| world.grid.spot(tile).is_some_and(|spot| abilities.walks(world, spot)))
        };
        while let Some(Reverse((_, tile))) = self.queue.pop() {
            let is_in_wall = !is_walkable(tile);
            for next in Dirs::STRAIGHT.iter().map(|dir| dir.offset()).map(|(dx, dy)| tile.offset(dx, dy)) {
                if world.grid.bounds.contains(next) && (is_in_wall || is_walkable(next)) && self.seen.insert(next) {
                    self.queue.push(Reverse((next.manhattan(self.origin), next)));
                }
            }
            if let Some(spot) = world.grid.spot(tile).filter(|&spot| is_free(spot)) {
                return Ok(spot);
            }
        }
        Err(Error::NoRoom(self.origin))
    }
}
