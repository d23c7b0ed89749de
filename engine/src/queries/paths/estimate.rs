//! The heuristic of both searches: a lower bound on the cost to the nearest goal.

use smallvec::SmallVec;

use super::chart::Chart;
use super::distance::{Ruler, link_cost};
use crate::base::grid::{Grid, TileIndex};
use crate::{Rect, Tile};

/// More goals than this are measured as one box.
const SEPARATE_GOALS: usize = 8;

/// It is consistent: no step or link lowers it by more than its own cost.
pub(super) struct Estimate<'a> {
    grid: &'a Grid,
    ruler: Ruler,
    /// Boxes, each with the least cost from there on: the goals, and the entrances of the links that beat the ruler.
    marks: SmallVec<[(Rect, u64); 2]>,
}

impl<'a> Estimate<'a> {
    pub fn new(chart: Chart<'a>, goals: &[TileIndex]) -> Estimate<'a> {
        let grid = &chart.nav.grid;
        let group_size = if goals.len() > SEPARATE_GOALS { goals.len() } else { 1 };
        let areas = goals.chunks(group_size).filter_map(|group| bounds(group.iter().map(|&goal| grid.tile(goal))));
        let mut estimate = Estimate { grid, ruler: chart.atlas.ruler, marks: areas.map(|area| (area, 0)).collect() };

        let shortcuts = chart.atlas.shortcuts.iter();
        let onward = shortcuts.clone().map(|link| link_cost(link.cost).saturating_add(estimate.at(link.to))).min();
        estimate.marks.extend(bounds(shortcuts.map(|link| grid.tile(link.from))).zip(onward));
        estimate
    }

    #[inline]
    pub fn at(&self, tile_index: TileIndex) -> u64 {
        let tile = self.grid.tile(tile_index);
        self.marks.iter().fold(u64::MAX, |least, (area, onward)| least.min(self.ruler.to_area(tile, area) + onward))
    }
}

fn bounds(mut tiles: impl Iterator<Item = Tile>) -> Option<Rect> {
    let first = tiles.next()?;
    Some(tiles.fold(Rect::new(first, first), Rect::including))
}
