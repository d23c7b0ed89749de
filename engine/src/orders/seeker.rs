//! Finds room for a body near a tile.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use crate::direction::Dirs;
use crate::grid::{Spot, body_bounds};
use crate::terrain::{Abilities, World};
use crate::{Error, Tile};

/// A nearer tile counts as behind a wall if the way to it leads this much further from the origin.
const DETOUR_TILES: u32 = 16;

/// The tiles around an origin, nearest first by Manhattan distance, that can be got to without crossing a wall.
///
/// An origin within a wall is left by the shortest way. A search can go on where it stopped, for the next of a crowd.
pub(super) struct Seeker<'a> {
    world: &'a World,
    abilities: &'a Abilities,
    pub origin: Tile,
    /// The side of the body that the search moves. One that has no room at the origin would start within a wall and leave
    /// it on either side, so then a single tile is moved.
    size: u8,
    queue: BinaryHeap<Reverse<(u32, Tile)>>,
    /// Tiles that have left the queue, and have not been offered yet.
    found: BinaryHeap<Reverse<(u32, Tile)>>,
    seen: FxHashSet<Tile>,
}

impl<'a> Seeker<'a> {
    /// `origin` must be in the world. `world` and `abilities` say what a wall is.
    pub fn new(world: &'a World, abilities: &'a Abilities, origin: Tile) -> Seeker<'a> {
        let (queue, seen) = ([Reverse((0, origin))].into(), [origin].into_iter().collect());
        let size = if is_walkable(world, abilities, origin, abilities.size) { abilities.size } else { 1 };
        Seeker { world, abilities, origin, size, queue, found: BinaryHeap::new(), seen }
    }

    /// The next anchor that `is_free`.
    pub fn find(&mut self, is_free: impl Fn(Spot) -> bool) -> Result<Spot, Error> {
        loop {
            let Some(&Reverse((distance, tile))) = self.found.peek() else {
                self.spread().ok_or(Error::NoRoom(self.origin))?;
                continue;
            };
            let spot = self.world.grid.spot(tile).filter(|&spot| is_free(spot));
            // A tile beside the origin is never behind anything.
            let horizon = if distance <= 2 { distance } else { distance + DETOUR_TILES };
            if spot.is_some() && self.queue.peek().is_some_and(|&Reverse((next, _))| next <= horizon) {
                self.spread();
                continue;
            }
            self.found.pop();
            if let Some(spot) = spot {
                return Ok(spot);
            }
        }
    }

    /// Finds one more tile, if there is any.
    fn spread(&mut self) -> Option<()> {
        let Seeker { world, abilities, size, .. } = *self;
        let is_walkable = |anchor: Tile| is_walkable(world, abilities, anchor, size);
        let nearest @ Reverse((_, tile)) = self.queue.pop()?;
        let is_in_wall = !is_walkable(tile);
        for next in Dirs::STRAIGHT.iter().map(|dir| dir.offset()).map(|(dx, dy)| tile.offset(dx, dy)) {
            if world.grid.bounds.contains(next) && (is_in_wall || is_walkable(next)) && self.seen.insert(next) {
                self.queue.push(Reverse((next.manhattan(self.origin), next)));
            }
        }
        self.found.push(nearest);
        Some(())
    }
}

fn is_walkable(world: &World, abilities: &Abilities, anchor: Tile, size: u8) -> bool {
    body_bounds(anchor, size).tiles().all(|tile| world.grid.spot(tile).is_some_and(|spot| abilities.walks(world, spot)))
}
