//! Version 1's choice of the sectors that take up new prices.

use std::sync::Arc;

use crate::routing::hierarchy::PortalGraph;
use crate::routing::scheduler::graph_upkeep::GraphUpkeep;
use crate::world::nav::Nav;
use crate::world::prices::Prices;

/// The next chunks that have or had any price, for about `units`.
pub(crate) fn next_in_round(
    upkeep: &mut GraphUpkeep,
    graph: Option<&Arc<PortalGraph>>,
    nav: &Nav,
    prices: &Prices,
    units: u32,
) -> Vec<usize> {
    let (count, mut chunks, mut spent) = (nav.grid.chunk_count(), Vec::new(), 0);
    if std::mem::replace(&mut upkeep.price_version, prices.version) != prices.version {
        upkeep.left_to_reprice = count;
    }
    while let Some(graph) = graph.filter(|_| spent < units as usize && upkeep.left_to_reprice > 0) {
        let chunk = upkeep.next_to_reprice;
        if graph.sector(chunk).is_priced || prices.page(chunk).is_some() {
            spent += graph.sector(chunk).portals.all.len();
            chunks.push(chunk);
        }
        (upkeep.next_to_reprice, upkeep.left_to_reprice) = ((chunk + 1) % count, upkeep.left_to_reprice - 1);
    }
    chunks
}
