//! What the scheduler keeps from tick to tick.

use super::budget::{RoutingLimits, Throttles};
use super::graph_upkeep::GraphUpkeep;
use super::job::RoutingJobs;
use super::needs::Needs;
use super::queues::WorkQueues;
use super::side_table::SideTable;
use crate::routing::keys::{RouteTag, TableTag};
use crate::routing::registry::GoalRegistry;
use crate::world::nav::NavId;

#[derive(Clone, Debug)]
pub(crate) struct RouteScheduler {
    pub limits: RoutingLimits,
    pub queues: WorkQueues,
    pub throttles: Throttles,
    /// By nav.
    pub(super) graphs: Vec<GraphUpkeep>,
    /// By route, whether its flow field must cover the world, whatever that takes. The hierarchy leads to one tile of
    /// the target, so it fails a walker that can only reach other tiles of it.
    pub(super) needs_whole_world: SideTable<RouteTag, bool>,
    /// By table, how many turns to be refreshed it has skipped in a row.
    pub(super) skipped_refreshes: SideTable<TableTag, u8>,
    /// Empty under version 1.
    pub(super) needs: Needs,
}

impl RouteScheduler {
    pub fn new(limits: RoutingLimits) -> RouteScheduler {
        RouteScheduler {
            limits,
            queues: WorkQueues::default(),
            throttles: Throttles::default(),
            graphs: Vec::new(),
            needs_whole_world: SideTable::default(),
            skipped_refreshes: SideTable::default(),
            needs: Needs::default(),
        }
    }

    /// Cancels the work on the portal graph of a nav that is dropped. Routes and tables need no such call, since their
    /// keys are not used again.
    pub fn forget_nav(&mut self, nav: NavId, jobs: &mut RoutingJobs) {
        jobs.retain(|_, job| job.graph_of != Some(nav));
        if let Some(upkeep) = self.graphs.get_mut(nav.index()) {
            *upkeep = GraphUpkeep::default();
        }
    }

    /// Keeps the fields that version 1 has made, since their walkers have had no cause to ask for them, and forgets its
    /// portal graphs.
    pub fn adopt_fields(&mut self, goals: &GoalRegistry, jobs: &mut RoutingJobs) {
        for (key, route) in goals.routes.iter() {
            self.needs.change(key, |needs| needs.cover = route.flow_field.as_ref().map(|it| it.cover()));
        }
        jobs.retain(|_, job| job.graph_of.is_none());
        self.graphs.clear();
    }

    /// Has a portal graph made for a nav, and kept up from now on.
    pub fn want_graph(&mut self, nav: NavId) {
        self.graphs.resize_with(self.graphs.len().max(nav.index() + 1), GraphUpkeep::default);
        self.graphs[nav.index()].is_wanted = true;
    }

    pub(super) fn is_graph_wanted(&self, nav: NavId) -> bool {
        self.graphs.get(nav.index()).is_some_and(|upkeep| upkeep.is_wanted)
    }
}
