//! Starts jobs as far as the budgets go, and fixes the tick at which each is due.

use throng_jobs::SharedWork;

use super::budget::{QueueClass, RefreshKind};
use super::district_fields;
use super::job::RoutingJob;
use super::needs::Reason;
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use crate::base::hash;
use crate::routing::arrival_field;
use crate::routing::build::{BuildTask, FieldOwner, TableTask};
use crate::routing::flood_domain::{FloodPrices, NavFloodDomain};
use crate::routing::keys::{RouteKey, TableKey};
use crate::routing::route::FieldKind;
use crate::rules::v1;

/// From this many chunks on, a flow field that the first tick waits for may go to the GPU. It changes only speed.
const AWAITED_CALL_CHUNKS: usize = 4;

/// Starts the next revision of each portal graph that is behind its nav or the prices.
pub(super) fn start_graph_revisions(pass: &mut SchedulerPass<'_>) {
    let SchedulerPass { scheduler, hierarchy, jobs, navs, inputs, budgets, .. } = pass;
    // The graphs take turns to go first, since the first may use up the throttle on repricing.
    let first =
        inputs.rules.demand.map_or(0, |_| hash::mix(inputs.tick) as u32 as usize % scheduler.graphs.len().max(1));
    let (later, earlier) =
        (navs.iter().filter(|it| it.0.index() >= first), navs.iter().filter(|it| it.0.index() < first));
    for (id, nav) in later.chain(earlier) {
        let Some(upkeep) = scheduler.graphs.get_mut(id.index()).filter(|it| it.is_wanted && !it.is_pending) else {
            continue;
        };
        let graph = hierarchy.graph(id);
        let is_in_use = || hierarchy.tables.entries.iter().any(|(_, entry)| entry.nav == id);
        let may_reprice = !scheduler.throttles.holds_back(RefreshKind::Sectors, *budgets);
        let class = match graph {
            None => QueueClass::Urgent,
            Some(_) if !upkeep.dirty.is_empty() => QueueClass::Repair,
            Some(_) if inputs.rules.demand.is_some() && upkeep.repriced.is_empty() => continue,
            Some(_) if may_reprice && is_in_use() => QueueClass::RefreshTables,
            Some(_) => continue,
        };
        let (rules, prices) = (inputs.rules, inputs.prices_for(nav));
        let repricing_units = budgets.earned_units(RefreshKind::Sectors).saturating_mul(rules.repricing_ticks);
        let (repriced, repriced_units) = match rules.demand {
            Some(_) if upkeep.repriced.is_empty() || !(may_reprice && is_in_use()) => Default::default(),
            Some(_) => upkeep.take_repriced(graph, repricing_units),
            None => (v1::repricing::next_in_round(upkeep, graph, nav, prices, repricing_units), 0),
        };
        let Some(revision) = upkeep.next_revision(graph, nav, prices, repriced, &hierarchy.sectors, rules) else {
            continue;
        };
        upkeep.is_pending = true;
        let throttled_units = if class == QueueClass::RefreshTables { revision.units } else { repriced_units };
        scheduler.throttles.charge(RefreshKind::Sectors, throttled_units, inputs.step_ticks, *budgets);
        // A graph has a whole budget to itself, since all threads work on it. A first one gets this tick's budget as
        // well.
        let ticks = revision.units.div_ceil(budgets.units(class));
        let delay = if class == QueueClass::Urgent { ticks.saturating_sub(1) } else { ticks };
        let task = SharedWork::new(BuildTask::Graph(id, Box::new(revision)));
        jobs.request(RoutingJob { charge: None, graph_of: Some(id), task }, inputs.tick + u64::from(delay));
    }
}

/// The units that the pending jobs of a class take from its budget in this tick.
pub(super) fn pending_units(pass: &SchedulerPass<'_>, class: QueueClass) -> u32 {
    let charges = pass.jobs.iter().filter_map(|(_, job)| job.charge).filter(|&(payer, _)| payer == class);
    charges.map(|(_, units)| units).sum()
}

/// Starts the jobs at the front of one queue, until they and those still pending have used up its budget.
pub(super) fn serve_queue(pass: &mut SchedulerPass<'_>, class: QueueClass) {
    let mut spent = pending_units(pass, class);
    while spent < pass.budgets.units(class)
        && let Some(item) = pass.scheduler.queues.queue_mut(class).pop_front()
    {
        if exists(pass, item) && pass.scheduler.queues.state(item).queued == Some(class) {
            spent += start_job(pass, item, class, None);
        }
    }
}

/// What becomes of an item's turn in a round-robin.
pub(crate) enum Turn {
    /// It is not worth making again.
    Pass,
    /// It stays at the front until its throttle lets it go.
    Wait,
    /// It is made again, and charged to this throttle.
    Refresh(Option<RefreshKind>),
}

/// Gives the items of one round-robin their turns, as far as its budget goes.
pub(super) fn serve_round_robin(
    pass: &mut SchedulerPass<'_>,
    class: QueueClass,
    take_turn: fn(&mut SchedulerPass<'_>, WorkItem) -> Turn,
) {
    let mut spent = pending_units(pass, class);
    for _ in 0..pass.scheduler.queues.queue(class).len().min(pass.inputs.rules.refresh_looks) {
        if spent >= pass.budgets.units(class) {
            break;
        }
        let item = pass.scheduler.queues.queue_mut(class).pop_front().expect("the queue was measured");
        if !exists(pass, item) {
            continue;
        }
        match take_turn(pass, item) {
            Turn::Pass => {}
            Turn::Wait => return pass.scheduler.queues.queue_mut(class).push_front(item),
            Turn::Refresh(throttle) => spent += start_job(pass, item, class, throttle),
        }
        pass.scheduler.queues.queue_mut(class).push_back(item);
    }
}

/// Starts making an item, and returns the units that this takes from the budget in each tick.
pub(super) fn start_job(
    pass: &mut SchedulerPass<'_>,
    item: WorkItem,
    class: QueueClass,
    throttle: Option<RefreshKind>,
) -> u32 {
    pass.scheduler.queues.note_started(item);
    let is_for_edit = pass.inputs.rules.demand.is_some()
        && match item {
            WorkItem::Field(key, _) => pass.scheduler.needs.get(key).reason == Some(Reason::Edit),
            WorkItem::Table(key) => pass.hierarchy.predates_edit(key),
        };
    if let WorkItem::Field(key, FieldKind::Flow) = item {
        pass.scheduler.needs.change(key, |needs| needs.reason = None);
    }
    let units_per_job = pass.budgets.units_per_job(class);
    let is_due_at_once = |units: u32| class.is_awaited() && units <= units_per_job;
    let mut units_per_charge = 1;
    let (task, units) = match item {
        WorkItem::Field(key, kind) => field_task(pass, key, kind, is_due_at_once),
        WorkItem::Table(key)
            if let Some(rules) = &pass.inputs.rules.demand
                && class == QueueClass::RefreshTables
                && district_fields::is_paid_for(pass, key) =>
        {
            units_per_charge = rules.district_chunks_per_unit;
            district_fields::task(pass, rules, key)
        }
        WorkItem::Table(key) => table_task(pass, key),
    };
    let units = units.max(1);
    if let Some(kind) = throttle {
        let units = units.div_ceil(units_per_charge);
        pass.scheduler.throttles.charge(kind, units, pass.inputs.step_ticks, pass.budgets);
        pass.scheduler.throttles.charge_for_edit(kind, if is_for_edit { units } else { 0 });
    }
    let ticks = units.div_ceil(units_per_job);
    let (units_per_tick, delay) = (units.div_ceil(ticks), if is_due_at_once(units) { 0 } else { ticks });
    let job = RoutingJob { charge: Some((class, units_per_tick)), graph_of: None, task: SharedWork::new(task) };
    pass.jobs.request(job, pass.inputs.tick + u64::from(delay));
    units_per_tick
}

fn exists(pass: &SchedulerPass<'_>, item: WorkItem) -> bool {
    match item {
        WorkItem::Field(key, _) => pass.goals.routes.get(key).is_some(),
        WorkItem::Table(key) => pass.hierarchy.tables.entries.get(key).is_some(),
    }
}

/// Counts a stale item's turn, and says whether it skips that one. Tables with a parent skip most, so that the budget
/// goes to the coarsest, which choose among the bottlenecks. Where most walkers follow district fields, it goes to those.
pub(crate) fn skips_refresh(pass: &mut SchedulerPass<'_>, item: WorkItem) -> bool {
    let WorkItem::Table(key) = item else { return false };
    let entry = &pass.hierarchy.tables.entries[key];
    let is_minor =
        if entry.parent.is_some() { entry.table.is_some() } else { pass.budgets.is_mostly_on_district_fields() };
    let skips_most = is_minor && !district_fields::is_paid_for(pass, key);
    let skipped = &mut pass.scheduler.skipped_refreshes;
    let count = if skips_most { (skipped.get(key) + 1) % pass.inputs.rules.fine_table_turns } else { 0 };
    skipped.set(key, count);
    count != 0
}

/// The task that makes a field, and its size in work units.
fn field_task(
    pass: &SchedulerPass<'_>,
    key: RouteKey,
    kind: FieldKind,
    is_due_at_once: impl Fn(u32) -> bool,
) -> (BuildTask, u32) {
    let (route, inputs, cover) = (&pass.goals[key], &pass.inputs, pass.cover(key));
    let nav = &pass.navs[route.nav];
    let flood = match kind {
        FieldKind::Flow => NavFloodDomain::new(nav, cover, FloodPrices::Congestion(inputs.prices_for(nav).clone()))
            .flood_to(&route.target, inputs.rules),
        FieldKind::Arrival => {
            let is_crowded = nav.abilities.collides && pass.goals.is_crowded(route.goal);
            let is_settled = |tile_index| is_crowded && (inputs.is_settled)(tile_index);
            arrival_field::flood(route, nav, cover.window.area(), is_settled, inputs.rules)
        }
    };
    let units = flood.page_count() as u32;
    // An arrival field has prices of its own, so a GPU could not batch it. And no later tick waits for work that it sent.
    let flood = Box::new(match is_due_at_once(units) {
        _ if kind == FieldKind::Arrival => flood.on_cpu(),
        false => inputs.compute.distance_in_slices(flood),
        true if inputs.tick == 1 && flood.page_count() >= AWAITED_CALL_CHUNKS => {
            inputs.compute.distance(flood.awaited(true))
        }
        true => flood.on_cpu(),
    });
    let (versions, target_bounds) = (pass.input_versions(route), route.target.bounds);
    (BuildTask::Field { owner: FieldOwner::Route(key, kind), flood, versions, target_bounds }, units)
}

/// The task that makes a table, and its size in work units.
fn table_task(pass: &SchedulerPass<'_>, key: TableKey) -> (BuildTask, u32) {
    let (entry, rules) = (&pass.hierarchy.tables.entries[key], pass.inputs.rules);
    let graph = pass.hierarchy.graph(entry.nav).expect("a table's entry is made from a graph");
    let task = TableTask::new(graph.clone(), entry.piece, rules);
    (BuildTask::Table(key, Box::new(task)), entry.piece.table_units(graph, rules))
}
