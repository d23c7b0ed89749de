//! Routing work between its request and its publication.

use std::sync::Arc;

use throng_jobs::{Deferred, Executor, SharedWork, Work};
use throng_shaders::distance;

use super::atlas::{Atlas, Revision};
use super::basin::Basin;
use super::directory::TableKey;
use super::queues::{Item, Need};
use super::route::{Published, Vintage};
use super::table::{Piece, Table};
use crate::Rect;
use crate::base::search::Search;
use crate::world::nav::NavId;

pub(crate) type RoutingJobs = Deferred<Job>;

#[derive(Clone, Debug)]
pub(crate) struct Job {
    /// The budget that pays for the job, and the units that it takes from it in each tick.
    pub(super) charge: Option<(Need, u32)>,
    /// The nav whose atlas it revises, if it does.
    pub(super) atlas_of: Option<NavId>,
    pub(super) task: SharedWork<Task>,
}

#[derive(Debug)]
pub(super) enum Task {
    Field { item: Item, flood: Box<distance::FloodTask<Basin>>, vintage: Vintage, ends: Rect },
    Table { key: TableKey, atlas: Arc<Atlas>, piece: Piece, made: Option<Table> },
    Atlas { nav: NavId, revision: Box<Revision> },
}

#[derive(Debug)]
pub(crate) struct Output(pub(super) Made);

#[derive(Clone, Debug)]
pub(super) enum Made {
    Field(Item, Arc<Published>),
    Table(TableKey, Arc<Table>),
    Atlas(NavId, Arc<Atlas>),
}

impl Work for Job {
    type Output = Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        self.task.advance(executor, ticks_left);
    }

    fn finish(self, executor: &Executor) -> Output {
        Output(self.task.finish(executor))
    }
}

impl Work for Task {
    type Output = Made;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        match self {
            Task::Field { flood, .. } => flood.advance(executor, ticks_left),
            Task::Table { atlas, piece, made, .. } => {
                made.get_or_insert_with(|| Table::new(atlas, *piece, &mut Search::default()));
            }
            Task::Atlas { revision, .. } => revision.advance(executor, ticks_left),
        }
    }

    fn finish(mut self, executor: &Executor) -> Made {
        self.advance(executor, 1);
        match self {
            Task::Field { item, flood, vintage, ends } => {
                Made::Field(item, Arc::new(Published { field: flood.finish(executor).into(), vintage, ends }))
            }
            Task::Table { key, made, .. } => Made::Table(key, Arc::new(made.expect("the job has advanced"))),
            Task::Atlas { nav, revision } => Made::Atlas(nav, Arc::new(revision.finish(executor))),
        }
    }
}
