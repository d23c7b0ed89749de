//! Turns what the inbox reports into queued work.

use super::budget::QueueClass;
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use crate::routing::inbox::RouteRequest;
use crate::routing::keys::RouteKey;
use crate::routing::route::{FieldKind, Lead};

/// Marks edited sectors as dirty, and gives the hierarchy another chance with each target that has moved.
pub(super) fn note_changes(pass: &mut SchedulerPass<'_>) {
    for (nav, update) in pass.inbox.nav_updates.drain(..) {
        if pass.scheduler.is_graph_wanted(nav) {
            pass.scheduler.graphs[nav.index()].dirty.extend(update.chunks);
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
    if let Some((rules, old)) = rules.demand.as_ref().zip(pass.scheduler.needs.get(key).cover) {
        let route = &pass.goals[key];
        let window = old.window.joined(pass.local_window(rules, route));
        if window.len() <= pass.chunks_paid_for(rules, route) {
            pass.scheduler.needs.change(key, |needs| needs.cover = Some(window.into()));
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
            // A file that moves up would push the whole crowd about, on its way to a tile that is taken by now.
            let is_file = route.walkers - route.settled <= route.settled.isqrt()
                && inputs.reopened_goals.binary_search(&route.goal).is_ok();
            if is_on_target && steps > 0 && !is_file && !phase.is_multiple_of((steps * inputs.step_ticks).into()) {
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
