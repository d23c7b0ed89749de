//! Which way to go. No agent stores a path: in each step it looks up the [`FlowCell`] of its tile.
//!
//! A goal has one [`Route`] for each *nav* (navigation view) that walks to it. A route answers from the first of three
//! layers that reaches the tile:
//!
//! 1. its *arrival field*, while the goal moves or a crowd settles around it;
//! 2. its *flow field*, as wide as its number of walkers pays for: the whole world for a crowd, one chunk under heavy
//!    load;
//! 3. the [`hierarchy`] that all routes share: next-hop tables over the portals between chunks.
//!
//! All of these are made on demand, within a budget, and published at a tick fixed in advance.
//!
//! ```text
//!  agents, edits --> inbox --> scheduler --> build --> published in a route or the hierarchy --> look_up
//!     ^                                                                                            |
//!     +------------------- an agent that gets no usable flow cell requests its route --------------+
//! ```
//!
//! The [`scheduler`] alone decides what is made and when, and owns the state for that. All else is shared by every
//! version of the rules. A module decides results unless its header says that it does not.

mod arrival_field;
mod build;
mod cover;
mod exit_portal;
mod flood_domain;
pub(crate) mod flow_cell;
mod flow_field;
mod goal;
pub(crate) mod hierarchy;
pub(crate) mod inbox;
mod keys;
mod look_up;
mod registry;
pub(crate) mod route;
pub(crate) mod scheduler;
mod stored;
mod target;
mod tile_runs;
mod validate;
pub(crate) mod window;

pub(crate) use exit_portal::ExitPortal;
pub(crate) use flow_cell::{FlowCell, FlowCellRef};
pub use goal::{Goal, Place};
pub(crate) use keys::{GoalKey, RouteKey};
pub(crate) use look_up::{
    Guidance, LocatedCell, PREFETCH_BATCH, PendingLookUp, RouteEnd, RouteWalk, WholeFieldView, pack_xy,
};
pub(crate) use registry::GoalRegistry;
pub(crate) use scheduler::{RoutingJobs, RoutingLimits, SchedulerInputs};
pub(crate) use target::RouteTarget;

use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, NavId, NavUpdate, Navs};
use crate::{Error, Tile};
use hierarchy::Hierarchy;
use inbox::{RouteRequest, SchedulerInbox};
use look_up::SectorView;
use route::Route;
use scheduler::RouteScheduler;

/// All state of routing but its pending jobs. Those are apart, so that they can run while agents read the rest.
#[derive(Clone, Debug)]
pub(crate) struct Routing {
    pub goals: GoalRegistry,
    hierarchy: Hierarchy,
    inbox: SchedulerInbox,
    scheduler: RouteScheduler,
}

/// The stages of the tick.
impl Routing {
    pub fn new(limits: RoutingLimits, rules: &RoutingRules) -> Routing {
        Routing {
            goals: GoalRegistry::new(rules),
            hierarchy: Hierarchy::default(),
            inbox: SchedulerInbox::default(),
            scheduler: RouteScheduler::new(limits),
        }
    }

    /// Drops the goals and routes that nobody holds, and now and then such tables, portal graphs and navs.
    pub fn drop_unreferenced(&mut self, jobs: &mut RoutingJobs, navs: &mut Navs, rules: &RoutingRules, tick: u64) {
        self.goals.drop_unreferenced(|route| {
            self.hierarchy.tables.release(route.table);
            navs.release(route.nav);
        });
        if tick.is_multiple_of(rules.sweep_ticks) {
            self.hierarchy.tables.drop_unreferenced();
            navs.drop_unused(|nav| {
                self.hierarchy.drop_graph(nav);
                self.scheduler.forget_nav(nav, jobs);
            });
            let divisor = rules.demand.map_or(1, |rules| rules.memory_divisor);
            self.hierarchy.trim_sectors(self.limits().memory_bytes / divisor, tick);
        }
    }

    /// Publishes the fields, tables and portal graphs that are due, and starts those that are wanted and paid for.
    /// Small and urgent ones are published at once.
    pub fn schedule_and_publish(&mut self, jobs: &mut RoutingJobs, navs: &Navs, inputs: SchedulerInputs<'_>) {
        let Routing { goals, hierarchy, inbox, scheduler } = self;
        scheduler::run(scheduler, inbox, goals, hierarchy, jobs, navs, inputs);
    }

    /// False only if no refresh is waiting for its throttle.
    pub fn may_owe_refreshes(&self, rules: &RoutingRules) -> bool {
        rules.demand.is_some() && self.scheduler.throttles.is_in_debt()
    }

    /// Converts what version 1 has published. Its hierarchy has other districts, and is made again on demand.
    pub fn adopt_fields(&mut self, jobs: &mut RoutingJobs) {
        for key in self.goals.routes.iter().map(|(key, _)| key).collect::<Vec<_>>() {
            self.hierarchy.tables.release(self.goals.routes[key].table.take());
        }
        self.goals.rehash();
        self.hierarchy.tables.drop_unreferenced();
        (self.hierarchy.graphs, self.hierarchy.sectors) = Default::default();
        self.scheduler.adopt_fields(&self.goals, jobs);
    }

    pub fn limits(&self) -> RoutingLimits {
        self.scheduler.limits
    }

    /// Pending jobs keep their due ticks.
    pub fn set_budget(&mut self, units: u32) -> Result<(), Error> {
        self.scheduler.limits = RoutingLimits { budget_units: units, ..self.limits() }.checked()?;
        Ok(())
    }

    /// Hashes the limits. What is published shows in the steps that agents take.
    pub fn hash(&self) -> u64 {
        self.scheduler.hash()
    }

    /// Also takes in the queues, the pending jobs, and how many routes and tables there are.
    pub fn storage_hash(&self, jobs: &RoutingJobs) -> u64 {
        self.scheduler.storage_hash(jobs, self.goals.routes.len(), self.hierarchy.tables.entries.len())
    }
}

/// Changes of which the scheduler must hear.
impl Routing {
    /// Asks for whatever an agent on `tile_index` lacks to follow `route`.
    pub fn request_route(&mut self, route: RouteKey, tile_index: TileIndex) {
        self.inbox.requests.push((route, tile_index));
    }

    /// Whether an arrival field is yet to be made anew.
    pub fn has_dirty_arrival_fields(&self) -> bool {
        !self.inbox.dirty_arrival_fields.is_empty()
    }

    /// Sorts requests, and keeps the first for each route in each chunk.
    pub fn dedup_requests(requests: &mut Vec<RouteRequest>) {
        inbox::dedup_requests(requests);
    }

    /// Changes how many agents steer by a route, and how many of those have settled.
    pub fn count_followers(&mut self, route: RouteKey, walkers: i32, settled: i32) {
        let goal = self.goals.count_followers(route, walkers, settled);
        if settled != 0 || self.goals.is_crowded(goal) {
            self.inbox.note_crowd_change(self.goals.routes_to(goal));
        }
    }

    /// Has the arrival fields of a goal made anew at once. Until then its walkers head for the goal itself.
    pub fn drop_arrival_fields(&mut self, goal: GoalKey) {
        for route in self.goals.routes_to(goal).to_vec() {
            self.goals.routes[route].arrival_field = None;
        }
        self.inbox.note_crowd_change(self.goals.routes_to(goal));
    }

    /// Lets the walkers of a route's goal settle beside it, as if they were many.
    pub fn contest_goal(&mut self, route: RouteKey) {
        let goal = self.goals[route].goal;
        self.goals.contest(goal);
        self.inbox.note_crowd_change(self.goals.routes_to(goal));
    }

    /// Brings the routes of the goals that changed up to date. Returns those goals, sorted, but for any that only a
    /// handle holds.
    pub fn apply_goal_changes(&mut self, navs: &Navs) -> Vec<GoalKey> {
        self.goals.apply_changes(navs, |route| self.inbox.moved_targets.push(route))
    }

    /// Catches up with a change of a nav, and says whether any target can now be reached from other components.
    pub fn note_nav_update(&mut self, id: NavId, nav: &Nav, update: &NavUpdate) -> bool {
        self.inbox.nav_updates.push((id, update.clone()));
        self.goals.apply_nav_update(id, nav, update, |route| self.inbox.dirty_arrival_fields.push(route))
    }
}

/// Reading what is published. [`mod@look_up`] says how these fit together.
impl Routing {
    /// See [`look_up::by_exit_portal`].
    #[inline]
    pub fn follow_exit_portal(
        &self,
        nav: NavId,
        exit_portal: ExitPortal,
        tile_index: TileIndex,
    ) -> Option<Guidance<'static>> {
        look_up::by_exit_portal(&self.hierarchy, nav, exit_portal, tile_index)
    }

    /// See [`look_up::by_route`].
    #[inline]
    pub fn look_up<'a>(
        &'a self,
        route: &'a Route,
        exit_portal: ExitPortal,
        tile_index: TileIndex,
        tile: Tile,
        heading: Heading,
    ) -> Guidance<'a> {
        look_up::by_route(&self.hierarchy, route, exit_portal, tile_index, tile, heading)
    }

    /// The anchors after `from` that a body with this nav would come to by following a route.
    pub fn walk<'a>(&'a self, route: RouteKey, nav: &'a Nav, from: TileIndex, end: RouteEnd) -> RouteWalk<'a> {
        RouteWalk::new(&self.hierarchy, &self.goals[route], nav, from, end)
    }

    /// None until the nav has a portal graph.
    #[inline]
    pub fn sector_view(&self, nav: NavId, chunk: usize) -> Option<SectorView<'_>> {
        SectorView::new(&self.hierarchy, nav, chunk)
    }

    /// Starts loading what these calls of [`look_up`](Self::look_up) will read.
    pub fn prefetch_look_ups(&self, pending: impl Iterator<Item = PendingLookUp>) {
        look_up::prefetch_batch(&self.goals, &self.hierarchy, pending);
    }
}

/// Checks, which decide no result.
impl Routing {
    /// Checks the counts of goals, routes and tables against their holders.
    ///
    /// `goals` and `routes` name a key once for each reference from outside routing: an agent's or a waypoint's.
    /// `followers` names the route of each agent that steers by one, and whether it has settled.
    pub fn validate(
        &self,
        goals: impl IntoIterator<Item = GoalKey>,
        routes: impl IntoIterator<Item = RouteKey>,
        followers: impl IntoIterator<Item = (RouteKey, bool)>,
    ) -> Result<(), String> {
        validate::goals(&self.goals, goals)?;
        validate::routes(&self.goals, routes)?;
        validate::followers(&self.goals, followers)?;
        validate::tables(&self.goals, &self.hierarchy.tables)
    }

    /// Names a nav once for each reference that routing holds to it.
    pub fn held_navs(&self) -> impl Iterator<Item = NavId> {
        self.goals.routes.iter().map(|(_, route)| route.nav)
    }
}
