//! A set of tiles as runs along the rows, so that a large area costs its outline. It only stores, and decides no result.

use std::sync::Arc;

use crate::{Rect, Tile};

/// Boxes one row high, in the order of their tiles. No two touch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct TileRuns(Arc<[Rect]>);

impl TileRuns {
    /// The union of boxes that are one row high.
    pub fn new(mut runs: Vec<Rect>) -> TileRuns {
        runs.sort_unstable_by_key(Rect::low);
        runs.dedup_by(|next, run| {
            let touches = next.low() <= run.high().offset(1, 0);
            if touches {
                *run = run.including(next.high());
            }
            touches
        });
        TileRuns(runs.into())
    }

    /// The least box that holds all tiles, of which there must be one.
    pub fn bounds(&self) -> Rect {
        self.0.iter().fold(self.0[0], |bounds, run| bounds.including(run.low()).including(run.high()))
    }

    pub fn first(&self) -> Tile {
        self.0[0].low()
    }

    pub fn tile_count(&self) -> u64 {
        self.0.iter().map(|run| (run.high().x - run.low().x) as u64 + 1).sum()
    }

    #[inline]
    pub fn contains(&self, tile: Tile) -> bool {
        self.0.get(self.0.partition_point(|run| run.high() < tile)).is_some_and(|run| run.low() <= tile)
    }

    /// The parts of the runs that lie within `area`, in order.
    pub fn within(&self, area: Rect) -> impl Iterator<Item = Rect> {
        let rest = &self.0[self.0.partition_point(|run| run.high() < area.low())..];
        let rows = rest.iter().take_while(move |run| run.low() <= area.high());
        rows.filter(move |run| run.overlaps(area)).map(move |run| run.clamped(area))
    }

    /// The squared distance from `tile` to the nearest of the set.
    pub fn distance_squared(&self, tile: Tile) -> u64 {
        self.0.iter().map(|run| run.nearest_to(tile).distance_squared(tile)).min().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::base::hash;

    #[test]
    fn runs_hold_the_tiles_of_their_union() {
        let world = Rect::new((0, 0, 0), (15, 2, 1));
        for seed in 0..200 {
            let run = |index| {
                let [a, b, y, z, ..] = hash::words([seed, index]).to_le_bytes().map(i32::from);
                Rect::new((a % 12, y % 3, z % 2), (a % 12 + b % 5, y % 3, z % 2))
            };
            let given: Vec<Rect> = (0..12).map(run).collect();
            let tiles: BTreeSet<Tile> = given.iter().flat_map(|run| run.tiles()).collect();
            let runs = TileRuns::new(given);
            assert!(runs.within(world).flat_map(Rect::tiles).eq(tiles.iter().copied()));
            assert!(world.tiles().all(|tile| runs.contains(tile) == tiles.contains(&tile)));
            assert_eq!(runs.tile_count(), tiles.len() as u64);
        }
    }
}
