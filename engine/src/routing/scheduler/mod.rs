//! The scheduler: it decides once a tick which fields, tables and portal graphs to make, and publishes those that are
//! due.
//!
//! An agent without a usable flow cell reports that, and [`requests`] answers with the least that will do. The same report
//! has a field or table repaired after an edit. Edits also mark sectors dirty, and a crowd's goal that moves queues its
//! own fields. [`refresh`] makes again what edits and prices have outdated. Version 1 has [its own](v1::scheduler) choice
//! in the place of those two.
//!
//! Work is charged by its size, never by the clock, and its due tick is fixed when it starts. So neither threads nor a
//! GPU can show in a result. Each [class](budget::QueueClass) of work has its own queue and budget, so none can starve
//! another.
//!
//! The rest of routing uses only:
//!
//! | Item | For |
//! |---|---|
//! | [`RouteScheduler::new`], [`RoutingLimits`] | Building a world |
//! | [`RoutingJobs`] | The pending work, which is a field of `State` so that the tick can advance it beside the moves |
//! | [`run`] | The tick. It reads the inbox, and sets the routes' fields, focus and table, and the hierarchy. |
//! | [`RouteScheduler::forget_nav`] | A nav that is dropped, whose number will be used again |
//! | [`stored`] | Its bytes and its hash |

mod answer;
pub(crate) mod budget;
mod coverage;
mod demand;
pub(crate) mod dispatch;
mod district_fields;
pub(crate) mod graph_upkeep;
mod job;
mod needs;
pub(crate) mod pass;
mod publish;
pub(crate) mod queues;
mod refresh;
mod requests;
mod side_table;
mod sight;
mod state;
mod stored;
mod stored_needs;
mod tables;
mod widening;

pub(crate) use budget::RoutingLimits;
pub(crate) use job::RoutingJobs;
pub(crate) use pass::SchedulerInputs;
pub(super) use state::RouteScheduler;
pub(super) use stored::SchedulerLoader;

use super::hierarchy::Hierarchy;
use super::inbox::SchedulerInbox;
use super::registry::GoalRegistry;
use crate::rules::v1;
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
    let budgets = Budgets::new(scheduler.limits, inputs.rules, inputs.tick, inputs.earners(goals.walker_count))
        .with_share_on_district_fields(hierarchy.tables.routes_on_fields(), goals.walker_count);
    scheduler.throttles.pay_off(budgets);
    let pass = &mut SchedulerPass { scheduler, inbox, goals, hierarchy, jobs, navs, inputs, budgets };
    publish::publish_due(pass);

    let on_demand = inputs.rules.demand.as_ref();
    on_demand.inspect(|rules| refresh::note_reasons(pass, rules));
    demand::note_changes(pass);
    let mut table_requests = match on_demand {
        Some(rules) => requests::answer_requests(pass, rules),
        None => v1::scheduler::queue_requested_fields(pass),
    };
    table_requests.extend(demand::queue_fields_of_moved_targets(pass));
    demand::queue_arrival_fields(pass);

    // Tables are found through the graph, and a nav's first graph may be due at once.
    dispatch::start_graph_revisions(pass);
    publish::publish_due(pass);
    tables::queue_tables(pass, &table_requests);

    QueueClass::WANTED.into_iter().for_each(|class| dispatch::serve_queue(pass, class));
    refresh::refresh_edited_fields(pass);
    let take_turn = if on_demand.is_some() { refresh::take_turn } else { v1::scheduler::take_turn };
    QueueClass::ROUND_ROBINS.into_iter().for_each(|class| dispatch::serve_round_robin(pass, class, take_turn));
    publish::publish_due(pass);
}
