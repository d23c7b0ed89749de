//! What the steps of one tick's scheduling share.

use std::sync::{Arc, LazyLock};

use throng_jobs::Executor;
use throng_shaders::Compute;

use super::budget::Budgets;
use super::job::RoutingJobs;
use super::state::RouteScheduler;
use crate::base::grid::TileIndex;
use crate::routing::flow_field::InputVersions;
use crate::routing::hierarchy::Hierarchy;
use crate::routing::inbox::SchedulerInbox;
use crate::routing::keys::GoalKey;
use crate::routing::registry::GoalRegistry;
use crate::routing::route::Route;
use crate::rules::{DemandRules, RoutingRules};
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
    /// The goals at which a queue may be moving up, in order.
    pub reopened_goals: &'a [GoalKey],
    /// Whether the agent on a tile has tried to step and failed.
    pub is_waiting: &'a (dyn Fn(TileIndex) -> bool + Sync),
    /// How many walkers have waited for so many ticks or have so much setback, but for those in corridors, which leave a
    /// route no choice.
    pub count_held_up: &'a (dyn Fn(u16, u8) -> usize + Sync),
}

impl SchedulerInputs<'_> {
    /// How many walkers earn the budgets for refreshing. A jam has most to gain from new routes, and counts for more.
    pub(super) fn earners(&self, walker_count: usize) -> usize {
        let Some(rules) = self.rules.demand.filter(|rules| (1..rules.earning_walkers[1]).contains(&walker_count))
        else {
            return walker_count;
        };
        let wait_ticks = rules.held_up_steps.saturating_mul(self.step_ticks as u16);
        let held_up = (self.count_held_up)(wait_ticks, rules.pushed_setback) as u64;
        let for_jam = rules.jam_earners * held_up.pow(2) / (walker_count as u64).pow(2);
        walker_count + for_jam.min(held_up * rules.walkers_per_held_up) as usize
    }

    /// Agents that pass through crowds have no reason to go round them, and pay nothing.
    pub(super) fn prices_for(&self, nav: &Nav) -> &Arc<Prices> {
        static FREE: LazyLock<Arc<Prices>> = LazyLock::new(Arc::default);
        if nav.abilities.collides { self.prices } else { &FREE }
    }
}

pub(crate) struct SchedulerPass<'a> {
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

    /// Whether a route's target has moved, or is likely to.
    pub fn is_chase(&self, route: &Route) -> bool {
        route.target_version > 0 || self.goals.goal(route.goal).leader().is_some()
    }

    pub fn has_few_chasers(&self, route: &Route) -> bool {
        self.is_chase(route) && self.has_few_walkers(route)
    }

    /// Whether a route's walkers may go straight, and chase its target without an arrival field.
    pub fn has_few_walkers(&self, route: &Route) -> bool {
        self.inputs.rules.demand.is_some_and(|rules| {
            route.walkers <= rules.few_walkers && (!self.goals.is_crowded(route.goal) || self.is_escort(&rules, route))
        })
    }

    /// Whether a route's walkers follow an agent, and have so much room around it that those who have settled hinder nobody.
    pub fn is_escort(&self, rules: &DemandRules, route: &Route) -> bool {
        let area =
            || u64::from(self.goals.followers(route.goal).0) * u64::from(self.navs[route.nav].abilities.size).pow(2);
        self.goals.goal(route.goal).leader().is_some()
            && !self.goals.is_contested(route.goal)
            && area() * rules.tiles_per_escort <= route.target.most_tiles()
    }
}
