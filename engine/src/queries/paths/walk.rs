//! A way, tile by tile, and how its detours are cut off.

use std::cmp::Ordering;

use super::chart::Chart;
use crate::Tile;
use crate::base::direction::{Dir, Moves};
use crate::base::grid::TileIndex;

/// Stretches of these many steps are straightened, in this order.
const WINDOWS: [usize; 3] = [96, 32, 10];

/// Which of the two legs of a line comes first. The leading one is diagonal, or with four moves vertical.
#[derive(Clone, Copy, Debug)]
pub(super) enum Order {
    LeadFirst,
    LeadLast,
}

/// The two legs of a shortest line across open ground, each a direction and a number of steps.
#[inline]
pub(super) fn legs(moves: Moves, from: Tile, to: Tile, order: Order) -> [(Dir, u32); 2] {
    let (dx, dy) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    let across = if to.x < from.x { Dir::WEST } else { Dir::EAST };
    let down = if to.y < from.y { Dir::NORTH } else { Dir::SOUTH };
    let [lead, rest] = match (moves, dx.cmp(&dy)) {
        (Moves::Four, _) => [(down, dy), (across, dx)],
        (Moves::Eight, Ordering::Less) => [(Dir::between(across, down), dx), (down, dy - dx)],
        (Moves::Eight, _) => [(Dir::between(across, down), dy), (across, dx - dy)],
    };
    match order {
        Order::LeadFirst => [lead, rest],
        Order::LeadLast => [rest, lead],
    }
}

/// Each tile with the cost up to it. There is always a first.
#[derive(Debug)]
pub(super) struct Walk(Vec<(TileIndex, u64)>);

impl Walk {
    pub fn new(start: TileIndex) -> Walk {
        let mut stops = Vec::with_capacity(128);
        stops.push((start, 0));
        Walk(stops)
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
    pub fn step(&mut self, chart: Chart<'_>, dir: Dir) {
        let onto = chart.nav.grid.step(self.end(), dir);
        self.push(onto, chart.step_cost(onto, dir));
    }

    /// Goes on along a line to `to`, and says whether it got there.
    pub fn head_for(&mut self, chart: Chart<'_>, to: TileIndex, order: Order) -> bool {
        let (grid, mut tile_index, mut cost) = (&chart.nav.grid, self.end(), self.cost());
        for (dir, steps) in legs(grid.moves, grid.tile(tile_index), grid.tile(to), order) {
            for _ in 0..steps {
                if !chart.nav.ways(tile_index).has(dir) {
                    return false;
                }
                tile_index = grid.step(tile_index, dir);
                cost += chart.step_cost(tile_index, dir);
                self.0.push((tile_index, cost));
            }
        }
        tile_index == to
    }

    /// Replaces stretches with lines wherever that is cheaper.
    pub fn straighten(&mut self, chart: Chart<'_>) {
        let (mut old, mut line) = (Vec::with_capacity(self.0.len()), Walk::new(self.end()));
        for window in WINDOWS {
            std::mem::swap(&mut old, &mut self.0);
            self.0.clear();
            self.0.push(old[0]);
            // Each round takes in half a window, so that the stretches overlap.
            for taken in (1..old.len()).step_by(window / 2) {
                let saved = old[taken - 1].1 - self.cost();
                self.0
                    .extend(old[taken..].iter().take(window / 2).map(|&(tile_index, cost)| (tile_index, cost - saved)));
                self.cut_short(chart, self.0.len().saturating_sub(window + 1), &mut line);
            }
        }
    }

    /// Replaces all after the tile at index `first` with a line, if one is clear and cheaper.
    fn cut_short(&mut self, chart: Chart<'_>, first: usize, line: &mut Walk) {
        let ((from, cost_before), to, grid) = (self.0[first], self.end(), &chart.nav.grid);
        let least = cost_before + chart.atlas.ruler.between(grid.tile(from), grid.tile(to));
        for order in [Order::LeadFirst, Order::LeadLast] {
            if self.cost() <= least {
                return;
            }
            line.0.clear();
            line.0.push((from, cost_before));
            if line.head_for(chart, to, order) && line.cost() < self.cost() {
                self.0.truncate(first);
                self.0.extend(&line.0);
            }
        }
    }
}
