//! Shows that no wall hides a tile, by finding a way to it within its horizon. This only speeds things up.

use super::vicinity::Vicinity;
use crate::Tile;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileSet;

/// The search for a way to one tile. It goes backwards, which finds out soonest that the tile lies in a pocket.
pub(super) struct Way<'a> {
    vicinity: Vicinity<'a>,
    target: Tile,
    horizon: u32,
}

impl<'a> Way<'a> {
    pub fn to(target: Tile, vicinity: Vicinity<'a>) -> Way<'a> {
        Way { vicinity, target, horizon: vicinity.horizon(target.manhattan(vicinity.origin)) }
    }

    /// True only if there is a way from `start` on which each step gets nearer.
    pub fn is_direct_from(&self, start: Tile) -> bool {
        self.is_open(self.target) && self.walk_towards(start) == start
    }

    /// True only if there is a way from the origin, in a world without fences.
    pub fn exists(&self) -> bool {
        // A flood passes through the wall that it starts in.
        let mut line = std::iter::successors(Some(self.vicinity.origin), |&at| {
            Some(at.beside(steps_towards(at, self.target).next()?))
        });
        let Some(start) = line.find(|&tile| self.is_open(tile)).filter(|_| self.is_open(self.target)) else {
            return false;
        };
        let (mut stack, mut seen) = (vec![self.walk_towards(start)], TileSet::default());
        while let Some(at) = stack.pop() {
            if at == start {
                return true;
            }
            let around = Dirs::STRAIGHT.iter().map(|dir| dir.offset()).map(|(dx, dy)| at.offset(dx, dy));
            let is_new = |tile: &Tile| self.vicinity.world.grid.index_of(*tile).is_some_and(|it| seen.insert(it));
            let first = stack.len();
            stack.extend(around.filter(|&tile| self.is_open(tile)).filter(is_new));
            stack[first..].sort_unstable_by_key(|tile| std::cmp::Reverse(tile.distance_squared(start)));
        }
        false
    }

    /// Where a walk from the target ends, if each step must bring it nearer to `start`.
    fn walk_towards(&self, start: Tile) -> Tile {
        let mut at = self.target;
        let leads_on = |at: Tile, dir: Dir| self.is_open(at.beside(dir)) && !self.vicinity.is_fenced(at, dir);
        while let Some(dir) = steps_towards(at, start).find(|&dir| leads_on(at, dir)) {
            at = at.beside(dir);
        }
        at
    }

    #[inline]
    fn is_open(&self, tile: Tile) -> bool {
        tile.manhattan(self.vicinity.origin) <= self.horizon && self.vicinity.is_walkable(tile)
    }
}

/// The straight steps that bring `from` nearer to `to`, along the longer side first.
#[inline]
fn steps_towards(from: Tile, to: Tile) -> impl Iterator<Item = Dir> {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let across = (dx != 0).then_some(if dx > 0 { Dir::EAST } else { Dir::WEST });
    let down = (dy != 0).then_some(if dy > 0 { Dir::SOUTH } else { Dir::NORTH });
    if dx.abs() >= dy.abs() { [across, down] } else { [down, across] }.into_iter().flatten()
}
