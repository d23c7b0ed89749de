//! One chunk of the portal graph: its portals, a flow field to each, and the costs between them.

use std::sync::Arc;

use smallvec::SmallVec;
use throng_shaders::distance::{FAR, FloodNode, PageFlood};

use super::portal::{SectorPortal, SectorPortals};
use crate::base::direction::Dirs;
use crate::base::grid::{CHUNK_SIDE, Grid, TileIndex};
use crate::base::{STEP_COST, step_cost};
use crate::routing::flood_domain::{FloodPrices, NavFloodDomain, waste_limits};
use crate::routing::flow_cell::{FlowCell, FlowPages};
use crate::rules::RoutingRules;
use crate::world::nav::NavChunk;
use crate::world::prices::Prices;

/// A *walk* leads from the middle of one portal, its entry, to that of another, its exit, without leaving the chunk.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sector {
    pub portals: SectorPortals,
    /// By portal, the cost of the step in through it.
    pub entry_costs: Vec<u32>,
    /// By exit and then by entry, the cost of the walk or [`FAR`]. A table's search reads it this way.
    pub costs_by_exit: Vec<u32>,
    /// The same by entry and then by exit, as a look-up reads it.
    pub costs_by_entry: Vec<u32>,
    /// By portal, a page that leads out through it.
    pub flow_cells: FlowPages,
    /// Whether prices went into it.
    pub is_priced: bool,
    /// How much worse than the best an exit may be and still be taken. It grows with the traffic.
    pub slack: u32,
}

impl Sector {
    /// Floods the chunk with this index once from each of its portals.
    pub fn new(grid: &Grid, index: usize, chunk: &Arc<NavChunk>, prices: &Arc<Prices>, rules: &RoutingRules) -> Sector {
        let portals = SectorPortals::of(chunk, rules);
        let mut flow_cells = FlowPages::with_capacity(grid.moves, portals.all.len());
        let mut costs_by_exit = Vec::with_capacity(portals.all.len().pow(2));
        let domain = NavFloodDomain::of_chunk(grid, index, chunk.clone(), FloodPrices::Congestion(prices.clone()));
        let mut flood = PageFlood::default();
        for &exit in &portals.all {
            let ends: SmallVec<[FloodNode; CHUNK_SIDE]> = exit.tiles().map(|local| FloodNode::new(0, local)).collect();
            let mut page = flood.run(&domain, &ends, waste_limits(rules));
            // The way does not end on the portal: it leads out, straight or diagonally.
            for local in exit.tiles() {
                let outward = |side| Dirs(chunk.ways[local]).iter().filter(|dir| dir.parts().contains(&side)).collect();
                page[local] = exit.side.map_or(FlowCell::LINK, |side| FlowCell::toward(side, outward(side))).0;
            }
            flow_cells.0.push(&page);
            costs_by_exit.extend(portals.all.iter().map(|entry| match flood.distance(entry.middle()) {
                FAR => FAR,
                // The flood measures to the portal's nearest tile, but the next chunk's walk starts from its middle.
                distance => distance + exit.extra_steps_to_middle(entry.middle()) * u32::from(STEP_COST),
            }));
        }
        let entry_cost = |portal: &SectorPortal| {
            let price = prices.at(TileIndex::new(index, portal.middle()));
            portal.side.map_or(0, |side| step_cost(chunk.weights[portal.middle()], price, side.opposite()))
        };
        Sector {
            entry_costs: portals.all.iter().map(entry_cost).collect(),
            costs_by_entry: transposed(&costs_by_exit, portals.all.len()),
            costs_by_exit,
            portals,
            flow_cells,
            is_priced: prices.page(index).is_some(),
            slack: (prices.sum(index) / rules.price_per_slack).clamp(rules.least_slack, rules.most_slack),
        }
    }

    /// Whether a search of the portal graph finds the same in both.
    pub fn has_costs_of(&self, other: &Sector) -> bool {
        (&self.portals, &self.entry_costs, &self.costs_by_exit)
            == (&other.portals, &other.entry_costs, &other.costs_by_exit)
    }

    /// The way from the tile with the index `local` to a portal.
    #[inline]
    pub fn flow_cell(&self, portal: usize, local: usize) -> FlowCell {
        self.flow_cells.get(portal, local)
    }

    /// Each portal from which a walk leads to `exit`, itself included, and the cost of that walk.
    #[inline]
    pub fn walks_to(&self, exit: usize) -> impl Iterator<Item = (usize, u32)> {
        let count = self.portals.all.len();
        self.costs_by_exit[exit * count..][..count].iter().copied().enumerate().filter(|&(_, cost)| cost != FAR)
    }

    /// The cost of the walk from `entry` to each portal, or [`FAR`].
    #[inline]
    pub fn walks_from(&self, entry: usize) -> &[u32] {
        &self.costs_by_entry[entry * self.portals.all.len()..][..self.portals.all.len()]
    }

    /// Of the portals that a tile reaches within the chunk, the first with the lowest score.
    #[inline]
    pub fn best_reachable_portal(&self, local: usize, score: impl Fn(SectorPortal) -> u32) -> Option<usize> {
        let reaches = |&index: &usize| self.flow_cell(index, local) != FlowCell::NONE;
        let among_reached =
            || (0..self.portals.all.len()).filter(reaches).min_by_key(|&index| score(self.portals.all[index]));
        // Each test of a portal misses the cache, and the best of all can nearly always be reached, so try that first.
        self.best_portal(&score).filter(reaches).or_else(among_reached)
    }

    /// The first portal with the lowest score.
    #[inline]
    pub fn best_portal(&self, score: impl Fn(SectorPortal) -> u32) -> Option<usize> {
        // With the score in the high half and the index in the low one, the minimum takes no branch.
        let scored = (0..).zip(&self.portals.all).map(|(index, &portal)| u64::from(score(portal)) << u32::BITS | index);
        scored.min().map(|lowest| lowest as u32 as usize)
    }
}

pub(crate) fn transposed(square: &[u32], side: usize) -> Vec<u32> {
    (0..square.len()).map(|index| square[index % side * side + index / side]).collect()
}
