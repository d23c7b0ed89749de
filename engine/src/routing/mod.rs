//! Which way to go. No agent stores a path: it asks, each step, for the [`FlowCell`] of its tile.
//!
//! A goal has one [`Route`] for each nav that walks to it. A route answers from the first of three layers that reaches
//! the tile:
//!
//! 1. a *near field*, while the goal moves or a crowd settles around it;
//! 2. its *field*, as wide as its number of walkers pays for: the whole world for a crowd, one chunk under heavy load;
//! 3. the hierarchy that all routes share: next-hop tables over the gates of an atlas.
//!
//! All of these are made on demand by the [`planner`], within a budget, and published at a tick fixed in advance.

mod atlas;
mod basin;
mod camp;
mod court;
mod directory;
mod field;
mod flow_cell;
mod goal;
mod goals;
mod guide;
mod job;
mod planner;
mod queues;
mod route;
mod saved;
mod scout;
mod table;
mod target;
mod window;

pub(crate) use flow_cell::{FlowCell, FlowCellRef};
pub use goal::{Goal, Place};
pub(crate) use goals::{GoalKey, Goals};
pub(crate) use guide::{Beacon, ExitPortal, Glimpse, Lead, pair};
pub(crate) use job::RoutingJobs;
pub(crate) use planner::Inputs;
pub(crate) use queues::Limits;
pub(crate) use route::RouteKey;
pub(crate) use scout::{Asker, SCOUTS};
pub(crate) use target::Target;

use crate::base::grid::TileIndex;
use crate::base::hash;
use crate::world::nav::NavId;
use atlas::AtlasUpkeep;
use directory::Directory;
use queues::Queues;

#[derive(Clone, Debug)]
pub(crate) struct Routing {
    pub goals: Goals,
    /// By nav.
    atlases: Vec<AtlasUpkeep>,
    directory: Directory,
    queues: Queues,
    /// Routes that had no usable hint for an agent, and where.
    needs: Vec<(RouteKey, TileIndex)>,
}

impl Routing {
    pub fn new(limits: Limits) -> Routing {
        let (goals, atlases, directory, needs) = Default::default();
        Routing { goals, atlases, directory, queues: Queues::new(limits), needs }
    }

    /// Asks for whatever an agent on `tile_index` lacks to follow `route`.
    pub fn need(&mut self, route: RouteKey, tile_index: TileIndex) {
        self.needs.push((route, tile_index));
    }

    /// Sorts needs, and keeps the first for each route in each chunk.
    pub fn thin_needs(needs: &mut Vec<(RouteKey, TileIndex)>) {
        needs.sort_unstable();
        needs.dedup_by_key(|(route, tile_index)| (*route, tile_index.chunk()));
    }

    /// Hashes the schedule. What is published shows in the steps that agents take.
    pub fn hash(&self, jobs: &RoutingJobs) -> u64 {
        let waiting = self.queues.waiting.each_ref().map(|queue| (queue.len(), queue.front()));
        let counts =
            (self.goals.routes.len(), self.directory.listings.len(), self.queues.limits, self.queues.debts, waiting);
        hash::words(jobs.iter().map(|(due, job)| hash::encoded(&(due, job.charge))).chain([hash::encoded(&counts)]))
    }

    /// Notes the chunks in which a nav changed.
    pub fn touch(&mut self, nav: NavId, chunks: &[usize]) {
        if let Some(upkeep) = self.atlases.get_mut(nav.index()).filter(|upkeep| upkeep.is_wanted) {
            upkeep.dirty.extend(chunks);
        }
    }
}
