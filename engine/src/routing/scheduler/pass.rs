//! What the steps of one tick's scheduling share, and how large a flow field each route gets.

use std::sync::{Arc, LazyLock};

use throng_jobs::Executor;
use throng_shaders::Compute;

use super::budget::Budgets;
use super::job::RoutingJobs;
use super::state::RouteScheduler;
use crate::base::grid::TileIndex;
use crate::routing::flow_cell::FlowPages;
use crate::routing::flow_field::InputVersions;
use crate::routing::hierarchy::Hierarchy;
use crate::routing::inbox::SchedulerInbox;
use crate::routing::keys::RouteKey;
use crate::routing::registry::GoalRegistry;
use crate::routing::route::Route;
use crate::routing::window::ChunkWindow;
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, Navs};
use crate::world::prices::Prices;

/// What the scheduler reads of the rest of the tick.
#[derive(Clone, Copy)]
pub(crate) struct SchedulerInputs<'a> {
    pub rules: &'a RoutingRules,
    pub tick: u64,
    /// About how many ticks the crowd takes for a step.
    pub step_ticks: u32,
    pub executor: &'a Executor,
    pub compute: &'a Compute,
    pub prices: &'a Arc<Prices>,
    /// Whether an agent has settled on a tile.
    pub is_settled: &'a (dyn Fn(TileIndex) -> bool + Sync),
}

impl SchedulerInputs<'_> {
    /// Agents that pass through crowds have no reason to go round them, and pay nothing.
    pub(super) fn prices_for(&self, nav: &Nav) -> &Arc<Prices> {
        static FREE: LazyLock<Arc<Prices>> = LazyLock::new(Arc::default);
        if nav.abilities.collides { self.prices } else { &FREE }
    }
}

pub(super) struct SchedulerPass<'a> {
    pub scheduler: &'a mut RouteScheduler,
    pub inbox: &'a mut SchedulerInbox,
    pub goals: &'a mut GoalRegistry,
    pub hierarchy: &'a mut Hierarchy,
    pub jobs: &'a mut RoutingJobs,
    pub navs: &'a Navs,
    pub inputs: SchedulerInputs<'a>,
    pub budgets: Budgets<'a>,
}

impl SchedulerPass<'_> {
    /// The versions that a field of `route` would have if it were started now.
    pub fn input_versions(&self, route: &Route) -> InputVersions {
        let nav = &self.navs[route.nav];
        InputVersions { nav: nav.version, target: route.target_version, prices: self.inputs.prices_for(nav).version }
    }

    /// The window that a route's flow field should have: the largest around its target that its walkers pay for.
    pub fn window(&self, key: RouteKey) -> ChunkWindow {
        let (route, rules) = (&self.goals[key], self.inputs.rules);
        let grid = &self.navs[route.nav].grid;
        // Routes share the memory in proportion to their walkers.
        let all_pages = self.scheduler.limits.memory_bytes / FlowPages::page_bytes(grid.moves) as u64;
        let share = all_pages.saturating_mul(route.walkers.into()) / self.goals.walker_count.max(1) as u64;
        let share = usize::try_from(share).unwrap_or(usize::MAX);
        let paid_for = share.min(rules.chunks_per_walker * route.walkers as usize);
        if grid.chunk_count() <= paid_for || self.scheduler.needs_whole_world.get(key) {
            return ChunkWindow::whole(grid);
        }
        // Of a target that is itself too large, the field covers the part that the hierarchy leads to.
        let is_too_large =
            || ChunkWindow::around(grid, route.target.bounds, 0).len() > share.max(rules.least_goal_chunks);
        let focus = route.focus.filter(|_| is_too_large());
        let core = focus.map_or(route.target.bounds, |focus| grid.chunk_bounds(focus.chunk()));
        // The whole world is not paid for, so this ends.
        let radius = (1..).take_while(|&radius| ChunkWindow::around(grid, core, radius).len() <= paid_for).count();
        ChunkWindow::around(grid, core, radius as u32)
    }
}
