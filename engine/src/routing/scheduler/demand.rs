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
use crate::routing::inbox::{RouteRequest, dedup_requests};
use crate::routing::keys::RouteKey;
use crate::routing::look_up;
use crate::routing::route::FieldKind;
use crate::routing::window::ChunkWindow;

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

/// Queues the flow fields that agents have requested. Returns the requests that need the hierarchy too, by route.
pub(super) fn queue_requested_fields(pass: &mut SchedulerPass<'_>) -> Vec<RouteRequest> {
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
        let (_, window) = *last_window.get_or_insert_with(|| (inputs, pass.window(key)));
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

/// Queues the flow fields whose targets have moved far, and marks the arrival fields of all that moved as dirty.
/// Returns a request for each of those routes that uses the hierarchy, since it may need other tables now.
pub(super) fn queue_fields_of_moved_targets(pass: &mut SchedulerPass<'_>) -> Vec<RouteRequest> {
    let mut table_requests = Vec::new();
    for key in pass.inbox.moved_targets.drain(..) {
        let Some(route) = pass.goals.routes.get_mut(key) else { continue };
        if let Some(published) = route.flow_field.as_deref() {
            let (then, now) = (published.target_bounds, route.target.bounds);
            let drift = then.low().manhattan(now.low()).max(then.high().manhattan(now.high()));
            let has_left = !published.field.window.area().overlaps(now);
            if has_left || drift > pass.inputs.rules.drift_tiles || !route.target.is_round() {
                pass.scheduler.queues.enqueue(WorkItem::Field(key, FieldKind::Flow), QueueClass::Repair);
            }
            pass.scheduler.queues.join_round_robin(WorkItem::Field(key, FieldKind::Flow));
        }
        if let Some(focus) = route.focus {
            route.refocus(&pass.navs[route.nav], focus);
            table_requests.extend(route.table.map(|_| (key, focus)));
        }
        pass.inbox.dirty_arrival_fields.push(key);
    }
    table_requests
}

/// Queues each dirty arrival field that is still of use, and drops the others. One that is being made, or whose
/// turn has not come, stays dirty.
pub(super) fn queue_arrival_fields(pass: &mut SchedulerPass<'_>) {
    let SchedulerPass { scheduler, inbox, goals, inputs, .. } = pass;
    inbox.dirty_arrival_fields.sort_unstable();
    inbox.dirty_arrival_fields.dedup();
    inbox.dirty_arrival_fields.retain(|&key| {
        let Some(route) = goals.routes.get(key) else { return false };
        let item = WorkItem::Field(key, FieldKind::Arrival);
        if scheduler.queues.state(item).is_pending {
            return true;
        }
        let has_drifted = route.target_version > route.flow_field.as_ref().map_or(0, |it| it.versions.target);
        if (has_drifted || goals.is_crowded(route.goal)) && route.has_movers() {
            let steps = (route.settled / inputs.rules.settled_per_arrival_step).min(inputs.rules.most_arrival_steps);
            let is_on_target =
                route.arrival_field.as_ref().is_some_and(|it| it.versions.target == route.target_version);
            let phase = inputs.tick + u64::from(RouteKey::number(Some(key)));
            if is_on_target && steps > 0 && !phase.is_multiple_of((steps * inputs.step_ticks).into()) {
                return true;
            }
            scheduler.queues.enqueue(item, QueueClass::Arrival);
        } else {
            goals.routes[key].arrival_field = None;
            scheduler.queues.cancel(item);
        }
        false
    });
}

/// Gives each route of these requests the tables that lead to its focus, and notes those for which tables will not do.
pub(super) fn queue_tables(pass: &mut SchedulerPass<'_>, requests: &[RouteRequest]) {
    for of_one_route in requests.chunk_by(|a, b| a.0 == b.0) {
        let key = of_one_route[0].0;
        let Some(are_tables_current) = attach_tables(pass, key) else { continue };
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
            Some(table) if table.nav_version != graph.nav_version => QueueClass::Repair,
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
