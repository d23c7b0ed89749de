//! Puts finished work where look-ups find it.

use super::needs::Reason;
use super::pass::SchedulerPass;
use super::queues::WorkItem;
use crate::routing::build::BuildOutput;
use crate::routing::route::{FieldKind, Lead};

/// Finishes and publishes the jobs that are due. The output for a route or table that is gone is dropped.
pub(super) fn publish_due(pass: &mut SchedulerPass<'_>) {
    let SchedulerPass { scheduler, inbox, goals, hierarchy, jobs, navs, inputs, .. } = pass;
    jobs.publish(inputs.executor, inputs.tick, |output| match output {
        BuildOutput::Field(key, kind, published) => {
            let Some(route) = goals.routes.get_mut(key) else { return };
            scheduler.queues.note_published(WorkItem::Field(key, kind));
            if kind == FieldKind::Arrival {
                route.arrival_field = Some(published);
                return;
            }
            if published.field.is_whole {
                hierarchy.tables.release(route.table.take());
            }
            // A lone walker's field of one chunk, or at the end of the hierarchy, is not refreshed: prices matter little
            // there, and every agent may have one.
            let is_last_leg = inputs.rules.demand.is_some() && route.table.is_some();
            if published.field.is_whole || (published.field.window.len() > 1 && !is_last_leg) || route.walkers > 1 {
                scheduler.queues.join_round_robin(WorkItem::Field(key, kind));
            }
            // Reasons are noted for what the old field covered.
            let has_missed_edits =
                inputs.rules.demand.is_some() && !published.knows(&navs[route.nav], &published.cover());
            if has_missed_edits {
                scheduler.needs.give_reason(key, Reason::Edit);
            }
            route.flow_field = Some(published);
            if route.lead != Lead::Fields || route.arrival_field.is_none() {
                route.note_drift(inputs.rules);
            }
            // The new field may have caught up with a moving target, which makes the arrival field needless.
            inbox.dirty_arrival_fields.extend(route.arrival_field.is_some().then_some(key));
        }
        BuildOutput::Table(key, table) => {
            if hierarchy.tables.entries.get(key).is_none() {
                return;
            }
            hierarchy.tables.publish(key, table);
            scheduler.queues.note_published(WorkItem::Table(key));
            scheduler.queues.join_round_robin(WorkItem::Table(key));
        }
        BuildOutput::Graph(nav, graph) => {
            hierarchy.set_graph(nav, graph);
            scheduler.graphs[nav.index()].is_pending = false;
        }
    });
}
