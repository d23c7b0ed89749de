//! Which sectors the next revision of a portal graph remakes: all that were edited, and the next few that have new
//! prices.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::routing::hierarchy::{GraphRevision, PortalGraph, SectorCache};
use crate::rules::RoutingRules;
use crate::world::nav::Nav;
use crate::world::prices::Prices;

/// What one nav's portal graph has yet to catch up with.
#[derive(Clone, Debug, Default)]
pub(crate) struct GraphUpkeep {
    /// A route has needed the hierarchy. Until then no graph is made.
    pub is_wanted: bool,
    /// A revision is being made. There is one at a time.
    pub is_pending: bool,
    /// The chunks that were edited since the last revision was started.
    pub dirty: BTreeSet<usize>,
    /// The chunks whose prices have changed by much.
    pub repriced: BTreeSet<usize>,
    /// Repricing goes round the chunks.
    pub next_to_reprice: usize,
    /// Under version 1 it takes all, and stops a whole round after the prices last changed.
    pub left_to_reprice: usize,
    pub price_version: u64,
}

impl GraphUpkeep {
    /// The revision of `graph` that takes in all edits and the prices of these chunks, if there is anything to do.
    pub fn next_revision(
        &mut self,
        graph: Option<&Arc<PortalGraph>>,
        nav: &Nav,
        prices: &Prices,
        repriced: Vec<usize>,
        cache: &SectorCache,
        rules: &RoutingRules,
    ) -> Option<GraphRevision> {
        let mut chunks = std::mem::take(&mut self.dirty);
        chunks.extend(repriced);
        let Some(graph) = graph else {
            if rules.demand.is_some() {
                self.repriced = (0..nav.grid.chunk_count()).filter(|&chunk| prices.page(chunk).is_some()).collect();
            }
            return Some(GraphRevision::new(nav, prices, None, 0..nav.grid.chunk_count(), cache, rules));
        };
        (!chunks.is_empty()).then(|| GraphRevision::new(nav, prices, Some(graph.clone()), chunks, cache, rules))
    }

    /// Takes the next chunks whose prices have changed by much, for about `units`. Returns them and their units.
    pub fn take_repriced(&mut self, graph: Option<&Arc<PortalGraph>>, units: u32) -> (Vec<usize>, u32) {
        let (mut chunks, mut spent) = (Vec::new(), 0);
        while let Some(graph) = graph.filter(|_| spent < units)
            && let Some(&chunk) = self.repriced.range(self.next_to_reprice..).chain(&self.repriced).next()
        {
            self.repriced.remove(&chunk);
            self.next_to_reprice = (chunk + 1) % graph.grid.chunk_count();
            spent += graph.sector(chunk).portals.all.len() as u32;
            chunks.push(chunk);
        }
        (chunks, spent)
    }
}
