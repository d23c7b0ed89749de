//! Catches up with edits and goals at the start of a tick, and finds each agent whose way is in doubt its route.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use throng_jobs::Executor;

use super::{Crowd, Lifecycle};
use crate::agents::store::{AgentColumns, AgentFlags, AgentRecord, Reachability};
use crate::base::grid::body_bounds;
use crate::base::workers::Workers;
use crate::routing::{ExitPortal, FlowCell, GoalKey, RouteKey, Routing};
use crate::world::nav::{Builders, Component, NavId, Navs, Profile, Update};
use crate::world::terrain::World;
use crate::{AgentId, Goal, Rect, Status};

/// The goal that stands in for an unreachable route's, as seen from one component.
type Substitutes = FxHashMap<(RouteKey, Option<Component>), Option<GoalKey>>;

/// An agent with either is done with its goal, and sets out anew if that changes.
const DONE: AgentFlags = AgentFlags::REPORTED.union(AgentFlags::GAVE_UP);

/// What [`update_views_and_goals`] found changed.
#[derive(Debug, Default)]
pub(crate) struct RouteChanges {
    goals: Vec<GoalKey>,
    may_change_reachability: bool,
}

/// Brings the navigation views up to date with the edits, and the routes with their goals.
pub(crate) fn update_views_and_goals(
    world: &World,
    navs: &mut Navs,
    routing: &mut Routing,
    crowd: &Crowd,
    workers: Workers<'_>,
) -> RouteChanges {
    let updates = update_navs(world, navs, crowd, workers);
    let mut may_change_reachability = !updates.is_empty() && crowd.has_approaches;
    for (id, update) in &updates {
        may_change_reachability |= routing.note_nav_update(*id, &navs[*id], update) | update.regrouped;
    }
    follow_leaders(navs, routing, crowd, AgentId(0)..=AgentId(u32::MAX));
    RouteChanges { goals: routing.apply_goal_changes(navs), may_change_reachability }
}

/// Queues the agents whose routes the changes outdate, and lets the members of groups trade places.
pub(crate) fn review_agents(life: &mut Lifecycle<'_>, changes: &RouteChanges, executor: &Executor) {
    if changes.may_change_reachability || !changes.goals.is_empty() {
        life.review(&changes.goals, executor);
    }
    life.trade_places(executor);
}

/// Gives each queued agent its route.
pub(crate) fn assign_routes(life: &mut Lifecycle<'_>, workers: Workers<'_>) {
    let mut pending = std::mem::take(&mut life.crowd.pending);
    pending.sort_unstable();
    pending.dedup();
    let mut substitutes = Substitutes::default();
    pending.drain(..).for_each(|id| life.assign(id, &mut substitutes, workers));
    life.crowd.pending = pending;
}

/// Moves the goals that follow these agents to where they stand.
pub(super) fn follow_leaders(navs: &Navs, routing: &mut Routing, crowd: &Crowd, leaders: RangeInclusive<AgentId>) {
    routing.goals.follow_leaders(leaders, navs, |leader, goal| {
        // Through a handle a leader can come to follow itself, and must not run after its own goal for ever.
        let leader = crowd.on_board(leader).ok().filter(|leader| leader.goal != Some(goal))?;
        Some(body_bounds(leader.tile, leader.size))
    });
}

fn update_navs(
    world: &World,
    navs: &mut Navs,
    crowd: &Crowd,
    Workers { executor, compute }: Workers<'_>,
) -> Vec<(NavId, Update)> {
    navs.update(|nav| {
        let team = nav.team;
        nav.update(world, Builders { executor, compute, barred: &|chunk| crowd.barring(chunk, team?) })
    })
}

impl Lifecycle<'_> {
    /// Finds the agents whose way is not what it was. `aimed` are the goals that have changed, sorted.
    fn review(&mut self, aimed: &[GoalKey], executor: &Executor) {
        let clusters = &self.crowd.arena.clusters;
        let is_aimed = |goal: Option<GoalKey>| goal.is_some_and(|goal| aimed.binary_search(&goal).is_ok());
        let revised = |exit_portal, route: RouteKey, tile_index| {
            self.routing.goals[route].revise_exit_portal(exit_portal, &self.world.grid, tile_index)
        };
        let is_in_doubt = |agents: &AgentColumns, lane: usize| {
            let (flags, goal, exit_portal) = (agents.flags[lane], agents.goal[lane], agents.exit_portal[lane]);
            let is_done = || flags.intersects(DONE) && is_aimed(goal);
            let (Some(wish), Some(route)) = (agents.wish[lane], agents.route[lane]) else { return is_done() };
            let reaches = |route| self.routing.goals[route].is_reachable(self.navs, agents.tile_index[lane]);
            match agents.way[lane] {
                Reachability::Approach => true,
                _ if flags.contains(AgentFlags::SETTLED) => {
                    is_aimed(goal) && !self.routing.goals[wish].target.contains(agents.tile[lane])
                }
                _ if is_done() => true,
                _ if flags.contains(AgentFlags::GAVE_UP) => false,
                _ if exit_portal != ExitPortal::NONE
                    && is_aimed(goal)
                    && revised(exit_portal, route, agents.tile_index[lane]) != exit_portal =>
                {
                    true
                }
                Reachability::None => false,
                Reachability::Open => !reaches(wish),
                Reachability::Barred => reaches(wish) || !reaches(route),
                Reachability::Sealed => reaches(route) || is_aimed(goal),
            }
        };
        let doubts = executor.map(clusters.len(), |index| {
            let agents = &clusters[index];
            (0..agents.len).filter(|&lane| is_in_doubt(agents, lane)).map(|lane| agents.id[lane]).collect::<Vec<_>>()
        });
        let mut doubts = doubts.concat();
        if !aimed.is_empty() {
            let parked = self.crowd.parked.unordered().filter(|(_, it)| it.flags.intersects(DONE) && is_aimed(it.goal));
            doubts.extend(parked.map(|(&id, _)| id));
        }
        doubts.sort_unstable();
        let tick = self.tick;
        self.crowd.has_approaches = false;
        for id in doubts {
            self.crowd.pending.push(id);
            let Some(record) = self.crowd.get(id).ok().filter(|record| is_aimed(record.goal)) else { continue };
            let route = record.route.map(|route| &self.routing.goals[route]);
            let exit_portal = route.map_or(ExitPortal::NONE, |route| {
                route.revise_exit_portal(record.exit_portal, &self.world.grid, record.tile_index)
            });
            self.change(id, |record| {
                record.exit_portal = exit_portal;
                if record.flags.intersects(DONE) {
                    record.lose_way();
                    (record.flags, record.since) = (record.flags - AgentFlags::HISTORY, tick as u32);
                }
            });
        }
    }

    fn assign(&mut self, id: AgentId, substitutes: &mut Substitutes, workers: Workers<'_>) {
        let Some(record) = self.crowd.on_board(id).ok().filter(AgentRecord::follows_goal) else { return };
        let goal = record.goal.expect("it follows one");
        let (wish, mut way, mut route) = self.find_way(&record, goal, workers);
        if way == Reachability::Sealed && self.routing.goals.goal(goal).approaches {
            let nav = &self.navs[self.routing.goals[route].nav];
            let substitute = *substitutes.entry((route, nav.component(record.tile_index))).or_insert_with(|| {
                let nearest = self.routing.goals[route].target.nearest_reachable(nav, record.tile_index);
                (!nearest.is_empty()).then(|| self.routing.goals.intern(&Goal::set(nearest), Rect::default()))
            });
            if let Some(substitute) = substitute {
                (way, route) = (Reachability::Approach, self.find_way(&record, substitute, workers).2);
                self.crowd.has_approaches = true;
            }
        }
        if (record.way, record.wish, record.route) == (way, Some(wish), Some(route)) {
            return;
        }
        self.change(id, |record| {
            record.flags &= AgentFlags::FLIES | AgentFlags::HISTORY;
            record.flags.set(AgentFlags::WALKS, way != Reachability::Sealed);
            (record.way, record.wish, record.route, record.exit_portal) =
                (way, Some(wish), Some(route), ExitPortal::NONE);
            record.status = match way {
                Reachability::Barred => Status::Blocked,
                Reachability::Sealed => Status::Unreachable,
                Reachability::Approach if record.is_halted() => Status::Unreachable,
                _ => Status::Moving,
            };
        });
        // Asking now saves the tick in which the agent would find out that it has no hint.
        if way != Reachability::Sealed
            && self
                .routing
                .look_up(&self.routing.goals[route], ExitPortal::NONE, record.tile_index, record.tile, record.heading)
                .flow_cell
                == FlowCell::NONE
        {
            self.routing.request_route(route, record.tile_index);
        }
    }

    /// The route to `goal` on the agent's own nav, how the agent stands to the goal, and the route that tells it so.
    fn find_way(
        &mut self,
        record: &AgentRecord,
        goal: GoalKey,
        workers: Workers<'_>,
    ) -> (RouteKey, Reachability, RouteKey) {
        let wish = self.routing.goals.intern_route(goal, record.nav, self.navs);
        if self.routing.goals[wish].is_reachable(self.navs, record.tile_index) {
            return (wish, Reachability::Open, wish);
        }
        let own = self.navs.profile(record.nav);
        let terrain = self.navs.acquire(self.world, &Profile::new(own.class, own.keys().to_vec(), None));
        if !self.navs[terrain].is_current() {
            update_navs(self.world, self.navs, self.crowd, workers);
        }
        let route = self.routing.goals.intern_route(goal, terrain, self.navs);
        self.navs.release(terrain);
        (
            wish,
            if self.routing.goals[route].is_reachable(self.navs, record.tile_index) {
                Reachability::Barred
            } else {
                Reachability::Sealed
            },
            route,
        )
    }
}
