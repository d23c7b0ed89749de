//! Gives the routes that use the hierarchy their tables.

use smallvec::SmallVec;

use super::budget::{QueueClass, RefreshKind};
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::routing::exit_portal::ExitPortal;
use crate::routing::flow_cell::FlowCell;
use crate::routing::flow_field::PublishedField;
use crate::routing::hierarchy::{DistrictPiece, Hierarchy};
use crate::routing::inbox::RouteRequest;
use crate::routing::keys::{RouteKey, TableKey};
use crate::routing::look_up::{self, Guidance};
use crate::routing::route::FieldKind;
use crate::rules::DemandRules;

/// Gives each route of these requests the tables that lead to its focus, and notes those for which tables will not do.
pub(super) fn queue_tables(pass: &mut SchedulerPass<'_>, requests: &[RouteRequest]) {
    let spare_budgets = pass.inputs.rules.demand.map_or(0, |rules| rules.fine_table_budgets);
    let mut spare_units = pass.budgets.earned_units(RefreshKind::Tables).saturating_mul(spare_budgets);
    for of_one_route in requests.chunk_by(|a, b| a.0 == b.0) {
        let key = of_one_route[0].0;
        let had_table = pass.goals[key].table.is_some();
        let Some(are_tables_current) = attach_tables(pass, key, of_one_route, &mut spare_units) else { continue };
        // A first table nearly always serves, and a walker whom it fails asks again.
        if pass.inputs.rules.demand.is_some() && !had_table && pass.goals[key].table.is_some() {
            continue;
        }
        if hierarchy_fails(pass, key, of_one_route.iter().map(|&(_, from)| from), are_tables_current) {
            pass.scheduler.needs_whole_world.set(key, true);
        }
    }
}

/// Points a route at the tables for its focus, and queues those that are lacking or predate an edit. Says whether the
/// graph and all of them are current, or nothing if there is no graph yet.
fn attach_tables(
    pass: &mut SchedulerPass<'_>,
    key: RouteKey,
    requests: &[RouteRequest],
    spare_units: &mut u32,
) -> Option<bool> {
    let (route, rules) = (&mut pass.goals.routes[key], pass.inputs.rules);
    let Hierarchy { graphs, tables, .. } = &mut *pass.hierarchy;
    let graph = graphs.get(route.nav.index())?.as_deref()?;
    let piece = route.focus.and_then(|focus| DistrictPiece::at(graph, focus, 0, rules));
    let finest = piece.map(|piece| tables.acquire(route.nav, graph, piece, rules));
    tables.release(std::mem::replace(&mut route.table, finest));

    let (mut lacking, mut outdated) = (SmallVec::<[TableKey; 4]>::new(), SmallVec::<[TableKey; 4]>::new());
    for (key, entry) in tables.chain(finest) {
        match &entry.table {
            None if rules.demand.is_none() => {
                pass.scheduler.queues.enqueue_first(WorkItem::Table(key));
                lacking.push(key);
            }
            None if requests.iter().any(|&(_, from)| entry.is_lacking_on(graph.grid.tile(from))) => lacking.push(key),
            Some(_) if let Some(published) = &entry.field => {
                outdated.extend((!published.knows(&pass.navs[route.nav], &published.cover())).then_some(key));
            }
            Some(table) if table.nav_version != graph.nav_version && table.graph_version != graph.version => {
                outdated.push(key);
            }
            _ => {}
        }
    }
    let are_current = graph.nav_version == pass.navs[route.nav].version && lacking.is_empty() && outdated.is_empty();
    if let Some(rules) = rules.demand.as_ref().filter(|_| !lacking.is_empty()) {
        queue_lacking(pass, rules, &lacking, requests, spare_units);
    }
    // A table that an edit has outdated mostly still serves, and can wait for its refresh.
    let is_failed = |&(key, from): &RouteRequest| guidance(pass, key, from).is_stale || (pass.inputs.is_waiting)(from);
    if !outdated.is_empty() && (rules.demand.is_none() || requests.iter().any(is_failed)) {
        outdated.into_iter().for_each(|key| pass.scheduler.queues.enqueue(WorkItem::Table(key), QueueClass::Repair));
    }
    Some(are_current)
}

/// Queues the tables that would reach these walkers, given finest first. One is urgent only if a walker has nothing else to
/// go by. The others merely shorten the way, so they wait for `spare_units`, and must be [worth it](is_worth_making).
fn queue_lacking(
    pass: &mut SchedulerPass<'_>,
    rules: &DemandRules,
    lacking: &[TableKey],
    requests: &[RouteRequest],
    spare_units: &mut u32,
) {
    for (index, &key) in lacking.iter().rev().enumerate() {
        let (item, entry) = (WorkItem::Table(key), &pass.hierarchy.tables.entries[key]);
        let state = pass.scheduler.queues.state(item);
        if state.is_pending || state.queued == Some(QueueClass::Urgent) {
            continue;
        }
        let graph = pass.hierarchy.graph(entry.nav).expect("a table's entry is made from a graph");
        let units = || entry.piece.table_units(graph, pass.inputs.rules);
        // A coarser table has nothing to say within its own piece, which is mostly all of its district.
        let is_within_coarser = |from| {
            let coarser = entry.parent.map(|it| pass.hierarchy.tables.entries[it].piece);
            coarser.is_some_and(|it| it.district(&graph.grid, pass.inputs.rules).contains(graph.grid.tile(from)))
        };
        let needs_it = |&(route, from): &RouteRequest| {
            (index == 0 || (is_within_coarser(from) && units() <= rules.small_table_units))
                && is_unguided(pass, route, from)
        };
        if requests.iter().any(needs_it) {
            pass.scheduler.queues.enqueue(item, QueueClass::Urgent);
        } else if *spare_units > 0 && !state.is_expected() && !state.is_in_round_robin {
            let units = units();
            let is_small = units <= rules.small_table_units;
            *spare_units = spare_units.saturating_sub(if is_small { units } else { 1 });
            match (is_worth_making(pass, key), is_small) {
                (true, true) => pass.scheduler.queues.enqueue(item, QueueClass::Repair),
                (true, false) => pass.scheduler.queues.join_round_robin(item),
                (false, _) => {}
            }
        }
    }
}

/// Whether there is memory for a table that nobody waits for, and enough routes or finer tables would share it.
pub(super) fn is_worth_making(pass: &SchedulerPass<'_>, key: TableKey) -> bool {
    let (tables, rules) = (&pass.hierarchy.tables, pass.inputs.rules);
    let entry = &tables.entries[key];
    rules.demand.zip(pass.hierarchy.graph(entry.nav)).is_some_and(|(demand, graph)| {
        tables.bytes < pass.scheduler.limits.memory_bytes / demand.memory_divisor
            && entry.piece.table_units(graph, rules).div_ceil(demand.small_table_units) <= entry.reference_count
    })
}

fn guidance<'a>(pass: &'a SchedulerPass<'_>, key: RouteKey, from: TileIndex) -> Guidance<'a> {
    let route = &pass.goals[key];
    look_up::by_route(
        pass.hierarchy,
        route,
        ExitPortal::NONE,
        from,
        pass.navs[route.nav].grid.tile(from),
        Heading::LINK,
    )
}

fn is_unguided(pass: &SchedulerPass<'_>, key: RouteKey, from: TileIndex) -> bool {
    guidance(pass, key, from).flow_cell == FlowCell::NONE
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
        published.versions.target == route.target_version && published.cover() == pass.cover(key)
    };
    if expects_field && !route.flow_field.as_deref().is_some_and(is_like_the_next) {
        return false;
    }
    let is_current = are_tables_current && !expects_field;
    starts.any(|from| {
        // While edits keep coming the tables and the field are never current, but the nav's regions always are.
        (is_current || route.focus.is_some_and(|focus| !nav.connects(from, focus)))
            && route.is_reachable(pass.navs, from)
            && is_unguided(pass, key, from)
    })
}
