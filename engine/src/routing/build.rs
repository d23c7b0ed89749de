//! The making of a field, a table or a portal graph, as work that can be spread over several ticks.
//!
//! A task holds immutable copies of its inputs, so its output does not depend on when, or in how many slices, it runs.

use std::sync::Arc;

use throng_jobs::{Executor, Work};
use throng_shaders::distance::FloodTask;

use super::flood_domain::NavFloodDomain;
use super::flow_field::{InputVersions, PublishedField};
use super::hierarchy::{DistrictGuide, DistrictPiece, GraphRevision, PortalGraph, TableSearch};
use super::keys::{RouteKey, TableKey};
use super::route::FieldKind;
use crate::Rect;
use crate::rules::RoutingRules;
use crate::world::nav::NavId;

#[derive(Debug)]
pub(crate) enum BuildTask {
    Field { owner: FieldOwner, flood: Box<FloodTask<NavFloodDomain>>, versions: InputVersions, target_bounds: Rect },
    Table(TableKey, Box<TableTask>),
    Graph(NavId, Box<GraphRevision>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FieldOwner {
    Route(RouteKey, FieldKind),
    District(TableKey),
}

#[derive(Clone, Debug)]
pub(crate) enum BuildOutput {
    Field(RouteKey, FieldKind, Arc<PublishedField>),
    Table(TableKey, DistrictGuide),
    Graph(NavId, Arc<PortalGraph>),
}

impl Work for BuildTask {
    type Output = BuildOutput;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        match self {
            BuildTask::Field { flood, .. } => flood.advance(executor, ticks_left),
            BuildTask::Table(_, task) => task.started().advance(ticks_left),
            BuildTask::Graph(_, revision) => revision.advance(executor, ticks_left),
        }
    }

    fn finish(self, executor: &Executor) -> BuildOutput {
        match self {
            BuildTask::Field { owner, flood, versions, target_bounds } => {
                let published = Arc::new(PublishedField::new(flood.finish(executor), versions, target_bounds));
                match owner {
                    FieldOwner::Route(route, kind) => BuildOutput::Field(route, kind, published),
                    FieldOwner::District(key) => BuildOutput::Table(key, DistrictGuide::Field(published)),
                }
            }
            BuildTask::Table(key, mut task) => {
                task.started().advance(1);
                BuildOutput::Table(key, DistrictGuide::Table(Arc::new(task.search.expect("it has advanced").finish())))
            }
            BuildTask::Graph(nav, mut revision) => {
                revision.advance(executor, 1);
                BuildOutput::Graph(nav, Arc::new(revision.finish(executor)))
            }
        }
    }
}

/// Even setting the search up takes time for each chunk, so that waits for the first slice.
#[derive(Debug)]
pub(crate) struct TableTask {
    graph: Arc<PortalGraph>,
    piece: DistrictPiece,
    rules: RoutingRules,
    search: Option<TableSearch>,
}

impl TableTask {
    pub fn new(graph: Arc<PortalGraph>, piece: DistrictPiece, rules: &RoutingRules) -> TableTask {
        TableTask { graph, piece, rules: *rules, search: None }
    }

    fn started(&mut self) -> &mut TableSearch {
        self.search.get_or_insert_with(|| TableSearch::new(self.graph.clone(), self.piece, &self.rules))
    }
}
