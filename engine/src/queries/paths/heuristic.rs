//! The heuristic of both searches: a lower bound on the cost to the nearest goal. It decides which of equal paths is
//! found.

use smallvec::SmallVec;

use super::context::QueryContext;
use super::distance::{GridMetric, link_cost};
use crate::base::grid::{Grid, TileIndex};
use crate::{Rect, Tile};

/// It is consistent: no step or link lowers it by more than its own cost.
pub(super) struct Heuristic<'a> {
    grid: &'a Grid,
    metric: GridMetric,
    /// Boxes, each with the least cost from there on: the goals, and the entrances of the links that are shortcuts.
    targets: SmallVec<[(Rect, u64); 2]>,
}

impl<'a> Heuristic<'a> {
    pub fn new(context: QueryContext<'a>, goals: &[TileIndex]) -> Heuristic<'a> {
        let grid = &context.nav.grid;
        let group_size = if goals.len() > context.rules.separate_goals { goals.len() } else { 1 };
        let areas = goals.chunks(group_size).filter_map(|group| bounds(group.iter().map(|&goal| grid.tile(goal))));
        let mut heuristic =
            Heuristic { grid, metric: context.tables.metric, targets: areas.map(|area| (area, 0)).collect() };

        let shortcuts = context.tables.shortcuts.iter();
        let onward = shortcuts.clone().map(|link| link_cost(link.cost).saturating_add(heuristic.at(link.to))).min();
        heuristic.targets.extend(bounds(shortcuts.map(|link| grid.tile(link.from))).zip(onward));
        heuristic
    }

    #[inline]
    pub fn at(&self, tile_index: TileIndex) -> u64 {
        let tile = self.grid.tile(tile_index);
        self.targets.iter().fold(u64::MAX, |least, (area, onward)| least.min(self.metric.to_area(tile, area) + onward))
    }
}

fn bounds(mut tiles: impl Iterator<Item = Tile>) -> Option<Rect> {
    let first = tiles.next()?;
    Some(tiles.fold(Rect::new(first, first), Rect::including))
}
