//! Turns what the inbox reports into queued work.

use super::budget::QueueClass;
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::routing::exit_portal::ExitPortal;
use crate::routing::flow_cell::FlowCell;
use crate::routing::flow_field::PublishedField;
use crate::routing::hierarchy::DistrictPiece;
use crate::routing::inbox::RouteRequest;
use crate::routing::keys::RouteKey;
use crate::routing::look_up;
use crate::routing::route::{FieldKind, Lead};

/// Marks edited sectors as dirty, and gives the hierarchy another chance with each target that has moved.
pub(super) fn note_changes(pass: &mut SchedulerPass<'_>) {
    for (nav, chunks) in pass.inbox.edited_chunks.drain(..) {
        if pass.scheduler.is_graph_wanted(nav) {
            pass.scheduler.graphs[nav.index()].dirty.extend(chunks);
        }
    }
    for &key in &pass.inbox.moved_targets {
        pass.scheduler.needs_whole_world.set(key, false);
    }
}

/// Queues the flow fields whose targets have moved far, and marks the arrival fields of all that moved as dirty.
/// Returns a request for each of those routes that uses the hierarchy, since it may need other tables now.
pub(super) fn queue_fields_of_moved_targets(pass: &mut SchedulerPass<'_>) -> Vec<RouteRequest> {
    let mut table_requests = Vec::new();
    for key in std::mem::take(&mut pass.inbox.moved_targets) {
        let Some(route) = pass.goals.get(key) else { continue };
        if pass.has_few_walkers(route) {
            pass.goals.routes[key].note_drift(pass.inputs.rules);
        } else {
            queue_drifted_field(pass, key);
        }
        let route = &mut pass.goals.routes[key];
        if let Some(focus) = route.focus {
            route.refocus(&pass.navs[route.nav], focus);
            table_requests.extend(route.table.map(|_| (key, focus)));
        }
        pass.inbox.dirty_arrival_fields.push(key);
    }
    table_requests
}

/// Queues the flow field of a crowd whose target has moved far. Until then its arrival field serves.
fn queue_drifted_field(pass: &mut SchedulerPass<'_>, key: RouteKey) {
    let (route, rules) = (&mut pass.goals.routes[key], pass.inputs.rules);
    if route.lead != Lead::Straight {
        route.lead = Lead::Fields;
    }
    let Some(published) = route.flow_field.as_deref() else { return };
    if route.drift(published) > rules.drift_tiles {
        pass.scheduler.queues.enqueue(WorkItem::Field(key, FieldKind::Flow), QueueClass::Repair);
    }
    pass.scheduler.queues.join_round_robin(WorkItem::Field(key, FieldKind::Flow));
    // The window goes with the target, as far as that is paid for.
    if let Some((rules, old)) = rules.demand.as_ref().zip(pass.scheduler.needs.get(key).window) {
        let route = &pass.goals[key];
        let window = old.joined(pass.local_window(rules, route));
        if window.len() <= pass.chunks_paid_for(rules, route) {
            pass.scheduler.needs.change(key, |needs| needs.window = Some(window));
        }
    }
}

/// Queues each dirty arrival field that is still of use, and drops the others. One that is being made, or whose
/// turn has not come, stays dirty.
pub(super) fn queue_arrival_fields(pass: &mut SchedulerPass<'_>) {
    let (mut dirty, inputs) = (std::mem::take(&mut pass.inbox.dirty_arrival_fields), pass.inputs);
    dirty.sort_unstable();
    dirty.dedup();
    dirty.retain(|&key| {
        let Some(route) = pass.goals.get(key) else { return false };
        let item = WorkItem::Field(key, FieldKind::Arrival);
        if pass.scheduler.queues.state(item).is_pending {
            return true;
        }
        let has_drifted = route.target_version > route.flow_field.as_ref().map_or(0, |it| it.versions.target);
        if route.has_movers() && !pass.has_few_walkers(route) && (has_drifted || pass.goals.is_crowded(route.goal)) {
            let steps = (route.settled / inputs.rules.settled_per_arrival_step).min(inputs.rules.most_arrival_steps);
            let is_on_target =
                route.arrival_field.as_ref().is_some_and(|it| it.versions.target == route.target_version);
            let phase = inputs.tick + u64::from(RouteKey::number(Some(key)));
            if is_on_target && steps > 0 && !phase.is_multiple_of((steps * inputs.step_ticks).into()) {
                return true;
            }
            pass.scheduler.queues.enqueue(item, QueueClass::Arrival);
            // Settling asks for the way through the crowd, but no walker within the arrival field would request that.
            if pass.goals.routes[key].stop_going_straight() {
                pass.scheduler.queues.enqueue(WorkItem::Field(key, FieldKind::Flow), QueueClass::Urgent);
            }
        } else {
            pass.goals.routes[key].arrival_field = None;
            pass.scheduler.queues.cancel(item);
        }
        false
    });
    pass.inbox.dirty_arrival_fields = dirty;
}

/// Gives each route of these requests the tables that lead to its focus, and notes those for which tables will not do.
pub(super) fn queue_tables(pass: &mut SchedulerPass<'_>, requests: &[RouteRequest]) {
    for of_one_route in requests.chunk_by(|a, b| a.0 == b.0) {
        let key = of_one_route[0].0;
        let had_table = pass.goals[key].table.is_some();
        let Some(are_tables_current) = attach_tables(pass, key) else { continue };
        // A first table nearly always serves, and a walker whom it fails asks again.
        if pass.inputs.rules.demand.is_some() && !had_table && pass.goals[key].table.is_some() {
            continue;
        }
        if hierarchy_fails(pass, key, of_one_route.iter().map(|&(_, from)| from), are_tables_current) {
            pass.scheduler.needs_whole_world.set(key, true);
        }
    }
}

/// Points a route at the tables for its focus, and queues those that are missing or predate an edit. Says whether the
/// graph and all of them are current, or nothing if there is no graph yet.
fn attach_tables(pass: &mut SchedulerPass<'_>, key: RouteKey) -> Option<bool> {
    let (route, rules) = (&mut pass.goals.routes[key], pass.inputs.rules);
    let (graph, tables) = (pass.hierarchy.graph(route.nav)?.clone(), &mut pass.hierarchy.tables);
    let piece = route.focus.and_then(|focus| DistrictPiece::at(&graph, focus, 0, rules));
    let finest = piece.map(|piece| tables.acquire(route.nav, &graph, piece, rules));
    tables.release(std::mem::replace(&mut route.table, finest));

    let mut are_current = graph.nav_version == pass.navs[route.nav].version;
    for (key, entry) in tables.chain(finest) {
        let class = match &entry.table {
            None => QueueClass::Urgent,
            Some(table) if table.nav_version != graph.nav_version && table.graph_version != graph.version => {
                QueueClass::Repair
            }
            Some(_) => continue,
        };
        pass.scheduler.queues.enqueue(WorkItem::Table(key), class);
        are_current = false;
    }
    Some(are_current)
}

/// Whether a walker on one of `starts` can reach the target and gets no flow cell, and no work in hand will mend that.
fn hierarchy_fails(
    pass: &SchedulerPass<'_>,
    key: RouteKey,
    mut starts: impl Iterator<Item = TileIndex>,
    are_tables_current: bool,
) -> bool {
    let route = &pass.goals[key];
    let nav = &pass.navs[route.nav];
    let expects_field = pass.scheduler.queues.state(WorkItem::Field(key, FieldKind::Flow)).is_expected();
    let is_like_the_next = |published: &PublishedField| {
        published.versions.target == route.target_version && published.field.window == pass.window(key)
    };
    if expects_field && !route.flow_field.as_deref().is_some_and(is_like_the_next) {
        return false;
    }
    let is_current = are_tables_current && !expects_field;
    let flow_cell = |from| {
        look_up::by_route(pass.hierarchy, route, ExitPortal::NONE, from, nav.grid.tile(from), Heading::LINK).flow_cell
    };
    starts.any(|from| {
        // While edits keep coming the tables and the field are never current, but the nav's regions always are.
        (is_current || route.focus.is_some_and(|focus| !nav.connects(from, focus)))
            && route.is_reachable(pass.navs, from)
            && flow_cell(from) == FlowCell::NONE
    })
}
