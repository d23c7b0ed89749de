//! The scheduler: it decides once a tick which fields, tables and portal graphs to make, and publishes those that are
//! due.
//!
//! A route's first field and tables are made when an agent reports that it has no usable flow cell, and the same report
//! has them repaired after an edit. Edits also mark sectors dirty, and goals that move queue their own fields. Everything
//! published is then refreshed round-robin.
//!
//! Work is charged by its size, never by the clock, and its due tick is fixed when it starts. So neither threads nor a
//! GPU can show in a result. Each [class](budget::QueueClass) of work has its own queue and budget, so none can starve
//! another.
//!
//! This is a stage that a version of the rules may replace. No other module reads its state, and routing uses only:
//!
//! | Item | For |
//! |---|---|
//! | [`RouteScheduler::new`], [`RoutingLimits`] | Building a world |
//! | [`RoutingJobs`] | The pending work, which is a field of `State` so that the tick can advance it beside the moves |
//! | [`run`] | The tick. It reads the inbox, and sets the routes' fields, focus and table, and the hierarchy. |
//! | [`RouteScheduler::forget_nav`] | A nav that is dropped, whose number will be used again |
//! | [`stored`] | Its bytes and its hash |

mod budget;
mod demand;
mod dispatch;
mod graph_upkeep;
mod job;
mod pass;
mod publish;
mod queues;
mod side_table;
mod state;
mod stored;

pub(crate) use budget::RoutingLimits;
pub(crate) use job::RoutingJobs;
pub(crate) use pass::SchedulerInputs;
pub(super) use state::RouteScheduler;
pub(super) use stored::SchedulerLoader;

use super::hierarchy::Hierarchy;
use super::inbox::SchedulerInbox;
use super::registry::GoalRegistry;
use crate::world::nav::Navs;
use budget::{Budgets, QueueClass};
use pass::SchedulerPass;

/// One tick's scheduling.
pub(super) fn run(
    scheduler: &mut RouteScheduler,
    inbox: &mut SchedulerInbox,
    goals: &mut GoalRegistry,
    hierarchy: &mut Hierarchy,
    jobs: &mut RoutingJobs,
    navs: &Navs,
    inputs: SchedulerInputs<'_>,
) {
    let budgets = Budgets::new(scheduler.limits, inputs.rules, inputs.tick);
    scheduler.throttles.pay_off(budgets);
    let pass = &mut SchedulerPass { scheduler, inbox, goals, hierarchy, jobs, navs, inputs, budgets };
    publish::publish_due(pass);

    demand::note_changes(pass);
    let mut table_requests = demand::queue_requested_fields(pass);
    table_requests.extend(demand::queue_fields_of_moved_targets(pass));
    demand::queue_arrival_fields(pass);

    // Tables are found through the graph, and a nav's first graph may be due at once.
    dispatch::start_graph_revisions(pass);
    publish::publish_due(pass);
    demand::queue_tables(pass, &table_requests);

    QueueClass::ALL.into_iter().for_each(|class| dispatch::serve_queue(pass, class));
    publish::publish_due(pass);
}
