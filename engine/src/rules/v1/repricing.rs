//! Version 1's choice of the sectors that take up new prices.

use std::sync::Arc;

use crate::routing::hierarchy::PortalGraph;
use crate::routing::scheduler::graph_upkeep::GraphUpkeep;
use crate::rules::PricingRules;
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

/// The prices of a world with this side. They know no width of a passage, and no crowding.
pub(crate) fn prices_by_side(side: u32, rules: &PricingRules) -> [u32; 5] {
    let [small, large] = rules.small_and_large_side;
    let side = side.clamp(small, large);
    let blend =
        |kind: usize| rules.small_world_prices[kind] * (large - side) + rules.large_world_prices[kind] * (side - small);
    [blend(0), blend(1), blend(2), blend(3), 0].map(|price| price / (large - small))
}
