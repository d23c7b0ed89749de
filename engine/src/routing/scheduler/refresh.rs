//! Refreshes what is published, but only for a reason: an edit, or a large change of prices, within what it covers.
//!
//! Even then the [throttles](super::budget::Throttles) hold the work to what the number of walkers earns. Edits go
//! before prices, and may run up a debt, so that a world that is seldom edited reacts at once.

use super::budget::{QueueClass, RefreshKind};
use super::dispatch::{self, Turn};
use super::district_fields;
use super::needs::Reason;
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use super::tables::is_worth_making;
use crate::base::grid::SIDE;
use crate::routing::cover::FieldCover;
use crate::routing::keys::{RouteKey, TableKey};
use crate::routing::route::{FieldKind, Lead, Route};
use crate::routing::window::ChunkWindow;
use crate::rules::DemandRules;
use crate::world::nav::NavUpdate;

/// Gives a reason to each flow field and sector in which this tick's edits and prices have changed something.
pub(super) fn note_reasons(pass: &mut SchedulerPass<'_>, rules: &DemandRules) {
    let SchedulerPass { scheduler, inbox, goals, navs, inputs, .. } = pass;
    let repriced = scheduler.needs.price_levels.catch_up(inputs.prices, rules);
    if repriced.is_empty() && inbox.nav_updates.is_empty() {
        return;
    }
    for (id, _) in navs.iter().filter(|(_, nav)| nav.abilities.collides) {
        let upkeep = scheduler.graphs.get_mut(id.index()).filter(|upkeep| upkeep.is_wanted);
        upkeep.into_iter().for_each(|upkeep| upkeep.repriced.extend(&repriced));
    }
    let needs = &mut scheduler.needs;
    needs.edited.retain(|&key| goals.get(key).is_some());
    scheduler.queues.queue_mut(QueueClass::RefreshFields).retain(|&item| {
        let WorkItem::Field(key, _) = item else { return true };
        let Some(route) = goals.get(key) else { return false };
        let (nav, reason) = (&navs[route.nav], needs.get(key).reason);
        let Some(cover) = route.flow_field.as_ref().map(|it| it.cover()).filter(|_| reason < Some(Reason::Edit)) else {
            return true;
        };
        // Regions that are joined beside a swath may be a short cut.
        let around = || FieldCover::from(ChunkWindow::around(&nav.grid, cover.window.area(), 1));
        let is_concerned = |update: &NavUpdate| {
            cover.has_any(&nav.grid, &update.chunks)
                || (update.regrouped && cover.swath.is_some() && around().has_any(&nav.grid, &update.chunks))
        };
        if inbox.nav_updates.iter().any(|(id, update)| *id == route.nav && is_concerned(update)) {
            needs.give_reason(key, Reason::Edit);
        } else if reason.is_none() && nav.abilities.collides && cover.has_any(&nav.grid, &repriced) {
            needs.give_reason(key, Reason::Prices);
        }
        true
    });
}

/// Starts the flow fields that edits have outdated, as far as their debt and the budget allow.
pub(super) fn refresh_edited_fields(pass: &mut SchedulerPass<'_>) {
    let class = QueueClass::RefreshFields;
    let mut spent = dispatch::pending_units(pass, class);
    for _ in 0..pass.scheduler.needs.edited.len().min(pass.inputs.rules.refresh_looks) {
        if spent >= pass.budgets.units(class)
            || pass.scheduler.throttles.is_overdrawn(RefreshKind::Fields, pass.budgets)
        {
            break;
        }
        let key = pass.scheduler.needs.edited.pop_front().expect("the queue was measured");
        let (item, reason) = (WorkItem::Field(key, FieldKind::Flow), pass.scheduler.needs.get(key).reason);
        // A field that nobody follows keeps its reason, and has its turn in the round-robin once somebody does.
        let is_followed = |route: &Route| route.has_movers() && route.flow_field.is_some();
        if reason != Some(Reason::Edit) || !pass.goals.get(key).is_some_and(is_followed) {
            continue;
        }
        if pass.scheduler.queues.state(item).is_expected() {
            pass.scheduler.needs.edited.push_back(key);
        } else if !search_again(pass, key) {
            spent += dispatch::start_job(pass, item, class, Some(RefreshKind::Fields));
        }
    }
}

/// Has the walkers of a swath ask for their route, and says whether it is one. The edit may have made another way shorter,
/// or lie behind them and not matter.
fn search_again(pass: &mut SchedulerPass<'_>, key: RouteKey) -> bool {
    let Some(swath) = pass.scheduler.needs.get(key).cover.and_then(|cover| cover.swath) else { return false };
    pass.scheduler.throttles.charge_for_edit(RefreshKind::Fields, swath.len() as u32);
    pass.scheduler.needs.change(key, |needs| needs.reason = None);
    pass.goals.routes[key].lead = Lead::Adrift;
    true
}

/// Gives a crowd that has set out on a swath the box around it, so that prices can lead it another way. A group keeps
/// to one.
fn widen_for_prices(pass: &mut SchedulerPass<'_>, key: RouteKey) {
    let (route, cover) = (&pass.goals[key], pass.scheduler.needs.get(key).cover);
    let is_crowd_on_swath = |cover: &FieldCover| {
        cover.swath.is_some() && !pass.has_few_walkers(route) && !pass.goals.goal(route.goal).is_march()
    };
    let Some((rules, cover)) = pass.inputs.rules.demand.as_ref().zip(cover.filter(is_crowd_on_swath)) else { return };
    if let Some(window) = pass.box_around(rules, route, cover.window.area(), cover.window.side() as i32 * SIDE) {
        pass.scheduler.needs.change(key, |needs| needs.cover = Some(window.into()));
    }
}

/// What becomes of an item's turn in the round-robin.
pub(super) fn take_turn(pass: &mut SchedulerPass<'_>, item: WorkItem) -> Turn {
    let (kind, reason) = match item {
        _ if pass.scheduler.queues.state(item).is_expected() => return Turn::Pass,
        WorkItem::Field(key, _) => (RefreshKind::Fields, reason_for_field(pass, key)),
        WorkItem::Table(key) => (RefreshKind::Tables, reason_for_table(pass, key)),
    };
    let (throttles, budgets) = (pass.scheduler.throttles, pass.budgets);
    match reason {
        None => Turn::Pass,
        Some(Reason::Prices) if throttles.holds_back(kind, budgets) => Turn::Wait,
        Some(Reason::Edit) if throttles.is_overdrawn(kind, budgets) => Turn::Wait,
        Some(_) if dispatch::skips_refresh(pass, item) => Turn::Pass,
        Some(reason) => match item {
            WorkItem::Field(key, _)
                if reason == Reason::Edit && pass.goals[key].has_movers() && search_again(pass, key) =>
            {
                Turn::Pass
            }
            WorkItem::Field(key, _) => {
                widen_for_prices(pass, key);
                Turn::Refresh(Some(kind))
            }
            WorkItem::Table(_) => Turn::Refresh(Some(kind)),
        },
    }
}

fn reason_for_field(pass: &mut SchedulerPass<'_>, key: RouteKey) -> Option<Reason> {
    let route = &pass.goals[key];
    let published = route.flow_field.as_ref()?;
    // Chasers ask for a new field when they need one.
    let has_moved = published.versions.target != route.target_version && !pass.has_few_walkers(route);
    let size = published.cover().len();
    let is_oversized =
        size > pass.memory_share(route) && size > pass.inputs.rules.oversize_factor * pass.cover(key).len();
    if is_oversized || (has_moved && route.has_movers()) {
        pass.scheduler.needs.change(key, |needs| needs.reason = Some(Reason::Edit));
    }
    pass.scheduler.needs.get(key).reason.filter(|_| is_oversized || route.has_movers())
}

/// A portal graph has a new version only when a cost in it has changed.
fn reason_for_table(pass: &SchedulerPass<'_>, key: TableKey) -> Option<Reason> {
    let entry = &pass.hierarchy.tables.entries[key];
    let graph = pass.hierarchy.graph(entry.nav).filter(|_| entry.reference_count > 0)?;
    // One that was never made is here because it is large and nobody waits for it.
    let Some(table) = &entry.table else { return is_worth_making(pass, key).then_some(Reason::Prices) };
    match &entry.field {
        Some(published) => return district_fields::reason(pass, key, published),
        None if district_fields::is_paid_for(pass, key) => return Some(Reason::Prices),
        None => {}
    }
    let reason = if pass.hierarchy.predates_edit(key) { Reason::Edit } else { Reason::Prices };
    (table.graph_version != graph.version).then_some(reason)
}
