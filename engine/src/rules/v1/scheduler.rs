//! Version 1's choice of routing work. Every field is as wide as its walkers pay for, and all that is published is
//! refreshed in turn once anything has changed anywhere.

use crate::routing::flow_cell::FlowCell;
use crate::routing::inbox::{RouteRequest, dedup_requests};
use crate::routing::route::FieldKind;
use crate::routing::scheduler::budget::{QueueClass, RefreshKind};
use crate::routing::scheduler::dispatch::{Turn, skips_refresh};
use crate::routing::scheduler::pass::SchedulerPass;
use crate::routing::scheduler::queues::WorkItem;
use crate::routing::window::ChunkWindow;

/// Queues the flow fields that agents have requested. Returns the requests that need the hierarchy too, by route.
pub(crate) fn queue_requested_fields(pass: &mut SchedulerPass<'_>) -> Vec<RouteRequest> {
    let mut requests = std::mem::take(&mut pass.inbox.requests);
    dedup_requests(&mut requests);
    // An estimate, in which each item that was already waiting counts as one unit.
    let mut backlog_units = pass.scheduler.queues.queue(QueueClass::Urgent).len();
    // The requests of one route are adjacent, and its window changes only with its focus.
    let mut last_window = None;
    requests.retain(|&(key, from)| {
        let Some(route) = pass.goals.routes.get_mut(key).filter(|route| route.has_movers()) else { return false };
        route.refocus(&pass.navs[route.nav], from);
        let inputs = (key, route.focus);
        last_window.take_if(|(last_inputs, _)| *last_inputs != inputs);
        let (_, window) = *last_window.get_or_insert_with(|| (inputs, pass.cover(key).window));
        answer_request(pass, (key, from), window, &mut backlog_units)
    });
    requests
}

/// Queues a flow field over `window` if that would help, and says whether the route needs the hierarchy too.
fn answer_request(
    pass: &mut SchedulerPass<'_>,
    (key, from): RouteRequest,
    window: ChunkWindow,
    backlog_units: &mut usize,
) -> bool {
    let (route, item) = (&pass.goals[key], WorkItem::Field(key, FieldKind::Flow));
    let (nav, field) = (&pass.navs[route.nav], route.flow_field.as_ref().map(|published| &published.field));
    let is_covered = window.index(nav.grid.tile(from)).is_some();
    let is_made = route.is_flow_field_current(nav) && field.is_some_and(|field| field.window == window);
    // A field of no more than the target's own chunks can wait until a walker gets there.
    if !is_made && (is_covered || window != ChunkWindow::around(&nav.grid, route.target.bounds, 0)) {
        let class = if is_covered && field.is_none() { QueueClass::Urgent } else { QueueClass::Repair };
        if class == QueueClass::Urgent && !pass.scheduler.queues.state(item).is_expected() {
            *backlog_units += window.len();
        }
        pass.scheduler.queues.enqueue(item, class);
    }

    // A lone walker is better off setting out by the hierarchy than waiting in a long queue for a field of its own.
    let waits_long =
        field.is_none() && route.walkers == 1 && *backlog_units > pass.budgets.units(QueueClass::Urgent) as usize;
    let needs_tables = window != ChunkWindow::whole(&nav.grid) || waits_long;
    // While edits keep coming no field is ever current, so an old field that misses the tile must count as well.
    let old_field_misses = || field.is_some_and(|field| field.flow_cell(from, nav.grid.tile(from)) == FlowCell::NONE);
    if needs_tables && (is_made || !is_covered || waits_long || old_field_misses()) {
        pass.scheduler.want_graph(route.nav);
    }
    needs_tables
}

/// What becomes of an item's turn in the round-robin.
pub(crate) fn take_turn(pass: &mut SchedulerPass<'_>, item: WorkItem) -> Turn {
    let kind = refresh_kind(pass, item);
    if kind.is_some_and(|kind| pass.scheduler.throttles.holds_back(kind, pass.budgets)) {
        Turn::Wait
    } else if !pass.scheduler.queues.state(item).is_expected() && is_stale(pass, item) && !skips_refresh(pass, item) {
        Turn::Refresh(kind)
    } else {
        Turn::Pass
    }
}

/// The throttle on refreshing an item. There is none if the terrain or its target has changed, and not just prices.
fn refresh_kind(pass: &SchedulerPass<'_>, item: WorkItem) -> Option<RefreshKind> {
    match item {
        WorkItem::Field(key, _) => {
            let route = &pass.goals[key];
            route.is_flow_field_current(&pass.navs[route.nav]).then_some(RefreshKind::Fields)
        }
        WorkItem::Table(key) => {
            let entry = &pass.hierarchy.tables.entries[key];
            (entry.table.as_ref()?.nav_version == pass.navs[entry.nav].version).then_some(RefreshKind::Tables)
        }
    }
}

/// Whether a published item is worth making again.
fn is_stale(pass: &SchedulerPass<'_>, item: WorkItem) -> bool {
    match item {
        WorkItem::Field(key, _) => {
            let route = &pass.goals[key];
            let Some(published) = &route.flow_field else { return false };
            let window = pass.cover(key).window;
            let has_changed = published.versions != pass.input_versions(route) || published.field.window != window;
            let is_oversized = published.field.window.len() > pass.inputs.rules.oversize_factor * window.len();
            (has_changed && route.has_movers()) || is_oversized
        }
        WorkItem::Table(key) => {
            let entry = &pass.hierarchy.tables.entries[key];
            let table_and_graph = entry.table.as_ref().zip(pass.hierarchy.graph(entry.nav));
            table_and_graph.is_some_and(|(table, graph)| table.graph_version != graph.version)
        }
    }
}
