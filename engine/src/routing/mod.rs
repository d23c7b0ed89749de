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
mod validate;
mod window;

pub(crate) use flow_cell::{FlowCell, FlowCellRef};
pub use goal::{Goal, Place};
pub(crate) use goals::{GoalKey, GoalRegistry};
pub(crate) use guide::{ExitPortal, Guidance, LocatedCell, WholeFieldView, pack_xy};
pub(crate) use job::RoutingJobs;
pub(crate) use planner::SchedulerInputs;
pub(crate) use queues::RoutingLimits;
pub(crate) use route::RouteKey;
pub(crate) use scout::{PREFETCH_BATCH, PendingLookUp};
pub(crate) use target::RouteTarget;

use crate::base::grid::TileIndex;
use crate::base::hash;
use crate::world::nav::{Nav, NavId, Navs, Update};
use atlas::AtlasUpkeep;
use directory::Directory;
use queues::Queues;

#[derive(Clone, Debug)]
pub(crate) struct Routing {
    pub goals: GoalRegistry,
    /// By nav.
    atlases: Vec<AtlasUpkeep>,
    directory: Directory,
    queues: Queues,
    /// Routes that had no usable hint for an agent, and where.
    needs: Vec<(RouteKey, TileIndex)>,
}

impl Routing {
    pub fn new(limits: RoutingLimits) -> Routing {
        let (goals, atlases, directory, needs) = Default::default();
        Routing { goals, atlases, directory, queues: Queues::new(limits), needs }
    }

    /// Asks for whatever an agent on `tile_index` lacks to follow `route`.
    pub fn request_route(&mut self, route: RouteKey, tile_index: TileIndex) {
        self.needs.push((route, tile_index));
    }

    /// Sorts needs, and keeps the first for each route in each chunk.
    pub fn dedup_requests(needs: &mut Vec<(RouteKey, TileIndex)>) {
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

    /// Changes how many agents steer by a route, and how many of those have settled.
    pub fn count_followers(&mut self, route: RouteKey, walkers: i32, settled: i32) {
        self.goals.count(route, walkers, settled);
    }

    /// Lets the walkers of a route's goal settle beside it, as if they were many.
    pub fn contest_goal(&mut self, route: RouteKey) {
        self.goals.contest(route);
    }

    /// Brings the routes of the goals that changed up to date. Returns those goals, sorted, but for any that only a handle
    /// holds.
    pub fn apply_goal_changes(&mut self, navs: &Navs) -> Vec<GoalKey> {
        self.goals.aim(navs)
    }

    /// Catches up with a change of a nav, and says whether any route can now be reached from other components.
    pub fn note_nav_update(&mut self, id: NavId, nav: &Nav, update: &Update) -> bool {
        if let Some(upkeep) = self.atlases.get_mut(id.index()).filter(|upkeep| upkeep.is_wanted) {
            upkeep.dirty.extend(&update.chunks);
        }
        self.goals.survey(id, nav, update)
    }

    /// Checks the counts of goals, routes and tables against their holders.
    ///
    /// `goals` and `routes` name a key once for each reference from outside routing: an agent's or a waypoint's. `followers`
    /// names the route of each agent that steers by one, and whether it has settled.
    pub fn validate(
        &self,
        goals: impl IntoIterator<Item = GoalKey>,
        routes: impl IntoIterator<Item = RouteKey>,
        followers: impl IntoIterator<Item = (RouteKey, bool)>,
    ) -> Result<(), String> {
        validate::goals(&self.goals, goals)?;
        validate::routes(&self.goals, routes)?;
        validate::followers(&self.goals, followers)?;
        validate::tables(&self.goals, &self.directory)
    }

    /// Names a nav once for each reference that routing holds to it.
    pub fn held_navs(&self) -> impl Iterator<Item = NavId> {
        self.goals.routes.iter().map(|(_, route)| route.nav)
    }
}
