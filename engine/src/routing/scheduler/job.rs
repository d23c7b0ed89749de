//! Routing work between its start and its publication.

use throng_jobs::{Deferred, Executor, SharedWork, Work};

use super::budget::QueueClass;
use crate::routing::build::{BuildOutput, BuildTask};
use crate::world::nav::NavId;

pub(crate) type RoutingJobs = Deferred<RoutingJob>;

#[derive(Clone, Debug)]
pub(crate) struct RoutingJob {
    /// The budget that pays for the job, and the units that it takes from it in each tick.
    pub(super) charge: Option<(QueueClass, u32)>,
    /// The nav whose portal graph it revises, if it does.
    pub(super) graph_of: Option<NavId>,
    /// Snapshots share it, so that it is done only once.
    pub(super) task: SharedWork<BuildTask>,
}

impl Work for RoutingJob {
    type Output = BuildOutput;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        self.task.advance(executor, ticks_left);
    }

    fn finish(self, executor: &Executor) -> BuildOutput {
        self.task.finish(executor)
    }
}
