//! Which sectors the next revision of a portal graph remakes: all that were edited, and the next few that have new
//! prices.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::routing::hierarchy::{GraphRevision, PortalGraph};
use crate::rules::RoutingRules;
use crate::world::nav::Nav;
use crate::world::prices::Prices;

/// What one nav's portal graph has yet to catch up with.
#[derive(Clone, Debug, Default)]
pub(super) struct GraphUpkeep {
    /// A route has needed the hierarchy. Until then no graph is made.
    pub is_wanted: bool,
    /// A revision is being made. There is one at a time.
    pub is_pending: bool,
    /// The chunks that were edited since the last revision was started.
    pub dirty: BTreeSet<usize>,
    /// Repricing goes round the chunks, and stops a whole round after the prices last changed.
    pub next_to_reprice: usize,
    pub left_to_reprice: usize,
    pub price_version: u64,
}

impl GraphUpkeep {
    /// The revision of `graph` that takes in all edits and about `repricing_units` of new prices, if there is anything
    /// to do.
    pub fn next_revision(
        &mut self,
        graph: Option<&Arc<PortalGraph>>,
        nav: &Nav,
        prices: &Arc<Prices>,
        repricing_units: u32,
        rules: &RoutingRules,
    ) -> Option<GraphRevision> {
        let count = nav.grid.chunk_count();
        let mut chunks = std::mem::take(&mut self.dirty);
        if std::mem::replace(&mut self.price_version, prices.version) != prices.version {
            self.left_to_reprice = count;
        }
        let Some(graph) = graph else { return Some(GraphRevision::new(nav, prices, None, 0..count, rules)) };
        let mut spent = 0;
        while spent < repricing_units as usize && self.left_to_reprice > 0 {
            let chunk = self.next_to_reprice;
            if graph.sectors[chunk].is_priced || prices.page(chunk).is_some() {
                spent += graph.sectors[chunk].portals.all.len();
                chunks.insert(chunk);
            }
            (self.next_to_reprice, self.left_to_reprice) = ((chunk + 1) % count, self.left_to_reprice - 1);
        }
        (!chunks.is_empty()).then(|| GraphRevision::new(nav, prices, Some(graph.clone()), chunks, rules))
    }
}
