//! One chunk of the routing hierarchy: its gates, and a small field to each that all agents share.

use std::sync::Arc;

use smallvec::SmallVec;
use throng_shaders::distance::{FAR, FloodNode, PageFlood};

use super::basin::{Basin, Tolls};
use super::flow_cell::{FlowCell, FlowPages};
use crate::base::STEP_COST;
use crate::base::direction::{Dir, Dirs, set_bits};
use crate::base::grid::{CHUNK_SIDE, Grid, TileIndex};
use crate::base::step_cost;
use crate::world::nav::NavChunk;
use crate::world::prices::Prices;

/// An opening is cut into gates no wider than this, so that a route knows roughly where it crosses. Narrower
/// ones would bunch a crowd up.
const GATE_WIDTH: usize = 16;

/// A court's slack is the sum of its prices over this, within these bounds.
const PRICE_PER_SLACK: u32 = 4;
const LEAST_SLACK: u32 = STEP_COST as u32 / 2;
pub(super) const MOST_SLACK: u32 = STEP_COST as u32 * 160;

/// A way in or out of a chunk: a stretch of its border, or the end of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Gate {
    /// The direction that leads out. A link has none.
    pub side: Option<Dir>,
    /// The first and last tile's column and row.
    pub low: [u8; 2],
    pub high: [u8; 2],
}

impl Gate {
    /// The middle tile's index in the chunk.
    pub fn middle(self) -> usize {
        let [x, y] = self.centre().map(usize::from);
        y * CHUNK_SIDE + x
    }

    fn centre(self) -> [u8; 2] {
        [0, 1].map(|axis| self.low[axis].midpoint(self.high[axis]))
    }

    /// The way from the tile with index `local` to the gate's nearest tile.
    #[inline]
    pub fn offset_from(self, local: usize) -> (i32, i32) {
        let along = |at: usize, axis: usize| i32::from((at as u8).max(self.low[axis]).min(self.high[axis])) - at as i32;
        (along(local % CHUNK_SIDE, 0), along(local / CHUNK_SIDE, 1))
    }

    #[inline]
    pub fn manhattan_from(self, local: usize) -> u32 {
        let (dx, dy) = self.offset_from(local);
        dx.unsigned_abs() + dy.unsigned_abs()
    }

    fn tiles(self) -> impl Iterator<Item = usize> {
        let [xs, ys] = [0, 1].map(|axis| usize::from(self.low[axis])..=usize::from(self.high[axis]));
        ys.flat_map(move |y| xs.clone().map(move |x| y * CHUNK_SIDE + x))
    }
}

/// A chunk's gates: side by side, each in order along the border, then the links. The chunk across a border has the
/// same gates on it, in the same order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Gates {
    pub all: Vec<Gate>,
    /// Where each side's gates start in `all`, and where the links' do.
    pub starts: [u16; 5],
}

impl Gates {
    pub fn of(chunk: &NavChunk) -> Gates {
        let mut gates = Gates::default();
        let last = CHUNK_SIDE as u8 - 1;
        for side in Dirs::STRAIGHT.iter() {
            let place = |along: usize| {
                [[last, along as u8], [along as u8, last], [0, along as u8], [along as u8, 0]][side.index()]
            };
            let is_open = |along: usize| {
                let [x, y] = place(along).map(usize::from);
                Dirs(chunk.ways[y * CHUNK_SIDE + x]).has(side)
            };
            let open = (0..CHUNK_SIDE).fold(0, |open, along| open | u64::from(is_open(along)) << along);
            for start in set_bits(open & !(open << 1)) {
                let width = (open >> start).trailing_ones() as usize;
                let pieces = width.div_ceil(GATE_WIDTH);
                let cut = |piece: usize| start + width * piece / pieces;
                let gate = |piece| Gate { side: Some(side), low: place(cut(piece)), high: place(cut(piece + 1) - 1) };
                gates.all.extend((0..pieces).map(gate));
            }
            gates.starts[side.index() + 1] = gates.all.len() as u16;
        }
        for y in 0..CHUNK_SIDE {
            let ends = set_bits((chunk.link_ends[y] & chunk.open[y]).into()).map(|x| [x as u8, y as u8]);
            gates.all.extend(ends.map(|at| Gate { side: None, low: at, high: at }));
        }
        gates
    }

    /// The gate for the link end at `local`.
    pub fn link_at(&self, local: usize) -> Option<usize> {
        let first = usize::from(self.starts[4]);
        self.all[first..].binary_search_by_key(&local, |gate| gate.middle()).ok().map(|index| first + index)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Court {
    pub gates: Gates,
    /// By gate, the cost of the step in through it.
    pub entry_costs: Vec<u32>,
    /// By the gate that a walk ends at, then the gate that it starts at.
    pub costs: Vec<u32>,
    /// The same by the gate that it starts at first.
    pub costs_by_start: Vec<u32>,
    /// A page for each gate.
    pub flow_cells: FlowPages,
    /// Whether prices went into it.
    pub is_priced: bool,
    /// How much worse than the best an exit may be and still be taken. It grows with the traffic.
    pub slack: u32,
}

impl Court {
    pub fn new(grid: &Grid, index: usize, chunk: &Arc<NavChunk>, prices: &Arc<Prices>) -> Court {
        let gates = Gates::of(chunk);
        let mut flow_cells = FlowPages::with_capacity(grid.moves, gates.all.len());
        let mut costs = Vec::with_capacity(gates.all.len().pow(2));
        let basin = Basin::of_chunk(grid, index, chunk.clone(), Tolls::Published(prices.clone()));
        let mut flood = PageFlood::default();
        for &exit in &gates.all {
            let ends: SmallVec<[FloodNode; GATE_WIDTH]> = exit.tiles().map(|local| FloodNode::new(0, local)).collect();
            let mut page = flood.run(&basin, &ends, super::basin::WASTE_LIMITS);
            for local in exit.tiles() {
                let slanting =
                    |side| Dirs(chunk.ways[local]).iter().filter(|dir| dir.parts().contains(&side)).collect();
                page[local] = exit.side.map_or(FlowCell::LINK, |side| FlowCell::toward(side, slanting(side))).0;
            }
            flow_cells.0.push(&page);
            costs.extend(gates.all.iter().map(|entry| match flood.distance(entry.middle()) {
                FAR => FAR,
                // The field ends anywhere on the gate, and the next chunk's walk starts from its middle.
                distance => {
                    let to_middle =
                        Gate { low: exit.centre(), high: exit.centre(), ..exit }.manhattan_from(entry.middle());
                    distance + (to_middle - exit.manhattan_from(entry.middle())) * u32::from(STEP_COST)
                }
            }));
        }
        let entry_cost = |gate: &Gate| {
            let price = prices.at(TileIndex::new(index, gate.middle()));
            gate.side.map_or(0, |side| step_cost(chunk.weights[gate.middle()], price, side.opposite()))
        };
        let entry_costs = gates.all.iter().map(entry_cost).collect();
        let total_price: u32 =
            prices.page(index).map_or(0, |page| page.as_flattened().iter().copied().map(u32::from).sum());
        let slack = (total_price / PRICE_PER_SLACK).clamp(LEAST_SLACK, MOST_SLACK);
        let costs_by_start = transposed(&costs, gates.all.len());
        Court { gates, entry_costs, costs, costs_by_start, flow_cells, is_priced: prices.page(index).is_some(), slack }
    }

    #[inline]
    pub fn flow_cell(&self, gate: usize, local: usize) -> FlowCell {
        self.flow_cells.get(gate, local)
    }

    /// Each gate from which `exit` can be reached within the chunk, itself included, and the cost of that walk.
    #[inline]
    pub fn walks_to(&self, exit: usize) -> impl Iterator<Item = (usize, u32)> {
        let count = self.gates.all.len();
        self.costs[exit * count..][..count].iter().copied().enumerate().filter(|&(_, cost)| cost != FAR)
    }

    /// The cost of the walk from `entry` to each gate, or [`FAR`].
    #[inline]
    pub fn walks_from(&self, entry: usize) -> &[u32] {
        &self.costs_by_start[entry * self.gates.all.len()..][..self.gates.all.len()]
    }

    /// Of the gates that the tile `local` reaches within the chunk, the one with the lowest score.
    #[inline]
    pub fn best_gate(&self, local: usize, score: impl Fn(Gate) -> u32) -> Option<usize> {
        let reaches = |&index: &usize| self.flow_cell(index, local) != FlowCell::NONE;
        let among_reached =
            || (0..self.gates.all.len()).filter(reaches).min_by_key(|&index| score(self.gates.all[index]));
        // Asking a gate is a cache miss, and the first choice nearly always does.
        self.lowest_gate(&score).filter(reaches).or_else(among_reached)
    }

    /// The first gate with the lowest score.
    #[inline]
    pub fn lowest_gate(&self, score: impl Fn(Gate) -> u32) -> Option<usize> {
        let scored = (0..).zip(&self.gates.all).map(|(index, &gate)| u64::from(score(gate)) << u32::BITS | index);
        scored.min().map(|lowest| lowest as u32 as usize)
    }
}

pub(super) fn transposed(square: &[u32], side: usize) -> Vec<u32> {
    (0..square.len()).map(|index| square[index % side * side + index / side]).collect()
}
