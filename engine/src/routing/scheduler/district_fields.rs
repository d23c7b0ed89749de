//! Which tables give way to district fields, and when those are made again.
//!
//! A table is the first answer, and the repair after an edit, since it takes a tenth of the work. A district field
//! replaces it in its turn to take up new prices, if so many walkers share it that they can keep it fresh. Freshness is
//! what counts: a field that lags behind the traffic sends its whole crowd where there was room some time ago.

use super::budget::QueueClass;
use super::needs::Reason;
use super::pass::SchedulerPass;
use crate::routing::build::{BuildTask, FieldOwner};
use crate::routing::flood_domain::{FloodPrices, NavFloodDomain};
use crate::routing::flow_cell::FlowPages;
use crate::routing::flow_field::{InputVersions, PublishedField};
use crate::routing::keys::TableKey;
use crate::rules::DemandRules;

/// Whether the next refresh of a table is to be a district field. One that is already needs only half as many walkers and
/// may take more memory, so that it does not come and go.
pub(super) fn is_paid_for(pass: &SchedulerPass<'_>, key: TableKey) -> bool {
    let (tables, limits, walker_count) =
        (&pass.hierarchy.tables, pass.scheduler.limits, pass.goals.walker_count as u64);
    let (entry, nav) = (&tables.entries[key], &pass.navs[tables.entries[key].nav]);
    let Some((rules, table)) = pass.inputs.rules.demand.zip(entry.table.as_ref()) else { return false };
    let (chunks, leeway) = (table.window.len() as u64, 1 + u64::from(entry.field.is_some()));
    // The references of a coarse table are finer ones.
    let users_per_reference = if entry.piece.level == 0 { 1 } else { walker_count / tables.entries.len() as u64 };
    let users = u64::from(entry.reference_count) * users_per_reference;
    let budget = u64::from(pass.budgets.units(QueueClass::RefreshTables));
    let earned = budget * walker_count * u64::from(rules.district_chunks_per_unit) / rules.earning_walkers[1] as u64;
    let bytes =
        tables.bytes + if entry.field.is_some() { 0 } else { chunks * FlowPages::page_bytes(nav.grid.moves) as u64 };
    !pass.inputs.prices_for(nav).is_free()
        && chunks * walker_count < users * earned.min(budget) * rules.fresh_ticks * leeway
        && bytes <= limits.memory_bytes / rules.memory_divisor
}

/// Why a district field should be made again, or replaced by a table.
pub(super) fn reason(pass: &SchedulerPass<'_>, key: TableKey, published: &PublishedField) -> Option<Reason> {
    if !published.knows(&pass.navs[pass.hierarchy.tables.entries[key].nav], &published.cover()) {
        return Some(Reason::Edit);
    }
    let has_new_prices = published.versions.prices < pass.scheduler.needs.price_levels.changed_version;
    (has_new_prices || !is_paid_for(pass, key)).then_some(Reason::Prices)
}

/// The task that makes a district field, and its size in work units.
pub(super) fn task(pass: &mut SchedulerPass<'_>, rules: &DemandRules, key: TableKey) -> (BuildTask, u32) {
    pass.hierarchy.tables.entries[key].handover_tiles = pass.local_margin_tiles(rules);
    let (entry, inputs) = (&pass.hierarchy.tables.entries[key], pass.inputs);
    let graph = pass.hierarchy.graph(entry.nav).expect("a table's entry is made from a graph");
    let (nav, piece, rules) = (&pass.navs[entry.nav], entry.piece, inputs.rules);
    let prices = inputs.prices_for(nav);
    let domain =
        NavFloodDomain::new(nav, piece.table_window(&nav.grid, rules).into(), FloodPrices::Congestion(prices.clone()));
    let flood = domain.flood(piece.tiles(graph, nav, rules), rules);
    let (units, flood) = (flood.page_count() as u32, Box::new(inputs.compute.distance_in_slices(flood)));
    let district = piece.district(&nav.grid, rules);
    let versions = InputVersions { nav: nav.version, target: 0, prices: prices.version };
    (
        BuildTask::Field {
            owner: FieldOwner::District(key),
            flood,
            versions,
            target_bounds: district.clamped(nav.grid.bounds),
        },
        units,
    )
}
