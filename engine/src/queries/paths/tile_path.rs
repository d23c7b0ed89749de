//! A path tile by tile, and the smoothing that cuts off its detours. Smoothing decides the results of `fast`.

use super::context::QueryContext;
use super::line::{LegOrder, legs};
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;

/// Each tile of a path, with the cost from the start up to it. It is never empty.
#[derive(Debug)]
pub(super) struct TilePath(Vec<(TileIndex, u64)>);

impl TilePath {
    pub fn new(start: TileIndex) -> TilePath {
        let mut stops = Vec::with_capacity(128);
        stops.push((start, 0));
        TilePath(stops)
    }

    pub fn tile_indices(&self) -> impl ExactSizeIterator<Item = TileIndex> {
        self.0.iter().map(|&(tile_index, _)| tile_index)
    }

    #[inline]
    pub fn end(&self) -> TileIndex {
        self.0[self.0.len() - 1].0
    }

    #[inline]
    pub fn cost(&self) -> u64 {
        self.0[self.0.len() - 1].1
    }

    #[inline]
    pub fn push(&mut self, tile_index: TileIndex, cost: u64) {
        self.0.push((tile_index, self.cost() + cost));
    }

    #[inline]
    pub fn step(&mut self, context: QueryContext<'_>, dir: Dir) {
        let onto = context.nav.grid.step(self.end(), dir);
        self.push(onto, context.step_cost(onto, dir));
    }

    /// Goes on along a line to `to`, and says whether it got there.
    pub fn head_for(&mut self, context: QueryContext<'_>, to: TileIndex, order: LegOrder) -> bool {
        let (grid, mut tile_index, mut cost) = (&context.nav.grid, self.end(), self.cost());
        for (dir, steps) in legs(grid.moves, grid.tile(tile_index), grid.tile(to), order) {
            for _ in 0..steps {
                if !context.nav.ways(tile_index).has(dir) {
                    return false;
                }
                tile_index = grid.step(tile_index, dir);
                cost += context.step_cost(tile_index, dir);
                self.0.push((tile_index, cost));
            }
        }
        tile_index == to
    }

    /// Replaces stretches with lines wherever that is cheaper.
    pub fn straighten(&mut self, context: QueryContext<'_>) {
        let (mut old, mut line) = (Vec::with_capacity(self.0.len()), TilePath::new(self.end()));
        for window in context.rules.straightened_steps {
            std::mem::swap(&mut old, &mut self.0);
            self.0.clear();
            self.0.push(old[0]);
            // Each round takes in half a window, so that the stretches overlap.
            for taken in (1..old.len()).step_by(window / 2) {
                let saved = old[taken - 1].1 - self.cost();
                self.0
                    .extend(old[taken..].iter().take(window / 2).map(|&(tile_index, cost)| (tile_index, cost - saved)));
                self.cut_short(context, self.0.len().saturating_sub(window + 1), &mut line);
            }
        }
    }

    /// Replaces all after the tile at index `first` with a line, if one is clear and cheaper.
    fn cut_short(&mut self, context: QueryContext<'_>, first: usize, line: &mut TilePath) {
        let ((from, cost_before), to, grid) = (self.0[first], self.end(), &context.nav.grid);
        let least = cost_before + context.tables.metric.between(grid.tile(from), grid.tile(to));
        for order in [LegOrder::LeadFirst, LegOrder::LeadLast] {
            if self.cost() <= least {
                return;
            }
            line.0.clear();
            line.0.push((from, cost_before));
            if line.head_for(context, to, order) && line.cost() < self.cost() {
                self.0.truncate(first);
                self.0.extend(&line.0);
            }
        }
    }
}
