//! Catches up with edits and goals at the start of a tick, and finds each agent whose way is in doubt its route.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use throng_jobs::Executor;

use super::Roster;
use crate::agents::store::{Columns, Record, Traits, Way};
use crate::base::grid::body_bounds;
use crate::base::workers::Workers;
use crate::routing::{GoalKey, Hint, Leg, RouteKey};
use crate::world::nav::{Builders, Component, NavId, Profile, Update};
use crate::{AgentId, Goal, Rect, Status};

/// The goal that stands in for an unreachable route's, as seen from one component.
type Substitutes = FxHashMap<(RouteKey, Option<Component>), Option<GoalKey>>;

/// An agent with either is done with its goal, and sets out anew if that changes.
const DONE: Traits = Traits::REPORTED.union(Traits::GAVE_UP);

impl Roster<'_> {
    pub fn catch_up(&mut self, workers: Workers<'_>) {
        let updates = self.update_navs(workers);
        let mut is_in_doubt = !updates.is_empty() && self.crowd.has_approaches;
        for (id, update) in &updates {
            self.routing.touch(*id, &update.chunks);
            is_in_doubt |= self.routing.goals.survey(*id, &self.navs[*id], update) | update.regrouped;
        }
        self.follow_leaders(AgentId(0)..=AgentId(u32::MAX));
        let aimed = self.routing.goals.aim(self.navs);
        if is_in_doubt || !aimed.is_empty() {
            self.review(&aimed, workers.executor);
        }
        self.trade_places(workers.executor);

        let mut pending = std::mem::take(&mut self.crowd.pending);
        pending.sort_unstable();
        pending.dedup();
        let mut substitutes = Substitutes::default();
        pending.drain(..).for_each(|id| self.assign(id, &mut substitutes, workers));
        self.crowd.pending = pending;
    }

    /// Moves the goals that follow these agents to where they stand.
    pub(super) fn follow_leaders(&mut self, leaders: RangeInclusive<AgentId>) {
        self.routing.goals.follow_leaders(leaders, self.navs, |leader, goal| {
            // Through a handle a leader can come to follow itself, and must not run after its own goal for ever.
            let leader = self.crowd.on_board(leader).ok().filter(|leader| leader.goal != Some(goal))?;
            Some(body_bounds(leader.tile, leader.size))
        });
    }

    fn update_navs(&mut self, Workers { executor, compute }: Workers<'_>) -> Vec<(NavId, Update)> {
        let crowd = &*self.crowd;
        self.navs.update(|nav| {
            let team = nav.team;
            nav.update(self.world, Builders { executor, compute, barred: &|chunk| crowd.barring(chunk, team?) })
        })
    }

    /// Finds the agents whose way is not what it was. `aimed` are the goals that have changed, sorted.
    fn review(&mut self, aimed: &[GoalKey], executor: &Executor) {
        let clusters = &self.crowd.arena.clusters;
        let is_aimed = |goal: Option<GoalKey>| goal.is_some_and(|goal| aimed.binary_search(&goal).is_ok());
        let revised = |leg, route: RouteKey, spot| self.routing.goals[route].revise(leg, &self.world.grid, spot);
        let is_in_doubt = |agents: &Columns, lane: usize| {
            let (traits, goal, leg) = (agents.traits[lane], agents.goal[lane], agents.leg[lane]);
            let is_done = || traits.intersects(DONE) && is_aimed(goal);
            let (Some(wish), Some(route)) = (agents.wish[lane], agents.route[lane]) else { return is_done() };
            let reaches = |route| self.routing.goals[route].is_reachable(self.navs, agents.spot[lane]);
            match agents.way[lane] {
                Way::Approach => true,
                _ if traits.contains(Traits::SETTLED) => {
                    is_aimed(goal) && !self.routing.goals[wish].target.contains(agents.tile[lane])
                }
                _ if is_done() => true,
                _ if traits.contains(Traits::GAVE_UP) => false,
                _ if leg != Leg::NONE && is_aimed(goal) && revised(leg, route, agents.spot[lane]) != leg => true,
                Way::None => false,
                Way::Open => !reaches(wish),
                Way::Barred => reaches(wish) || !reaches(route),
                Way::Sealed => reaches(route) || is_aimed(goal),
            }
        };
        let doubts = executor.map(clusters.len(), |index| {
            let agents = &clusters[index];
            (0..agents.len).filter(|&lane| is_in_doubt(agents, lane)).map(|lane| agents.id[lane]).collect::<Vec<_>>()
        });
        let mut doubts = doubts.concat();
        if !aimed.is_empty() {
            let parked =
                self.crowd.parked.unordered().filter(|(_, it)| it.traits.intersects(DONE) && is_aimed(it.goal));
            doubts.extend(parked.map(|(&id, _)| id));
        }
        doubts.sort_unstable();
        let tick = self.tick;
        self.crowd.has_approaches = false;
        for id in doubts {
            self.crowd.pending.push(id);
            let Some(record) = self.crowd.get(id).ok().filter(|record| is_aimed(record.goal)) else { continue };
            let route = record.route.map(|route| &self.routing.goals[route]);
            let leg = route.map_or(Leg::NONE, |route| route.revise(record.leg, &self.world.grid, record.spot));
            self.change(id, |record| {
                record.leg = leg;
                if record.traits.intersects(DONE) {
                    record.lose_way();
                    (record.traits, record.since) = (record.traits - Traits::HISTORY, tick as u32);
                }
            });
        }
    }

    fn assign(&mut self, id: AgentId, substitutes: &mut Substitutes, workers: Workers<'_>) {
        let Some(record) = self.crowd.on_board(id).ok().filter(Record::follows_goal) else { return };
        let goal = record.goal.expect("it follows one");
        let (wish, mut way, mut route) = self.find_way(&record, goal, workers);
        if way == Way::Sealed && self.routing.goals.goal(goal).approaches {
            let nav = &self.navs[self.routing.goals[route].nav];
            let substitute = *substitutes.entry((route, nav.component(record.spot))).or_insert_with(|| {
                let nearest = self.routing.goals[route].target.nearest_reachable(nav, record.spot);
                (!nearest.is_empty()).then(|| self.routing.goals.intern(&Goal::set(nearest), Rect::default()))
            });
            if let Some(substitute) = substitute {
                (way, route) = (Way::Approach, self.find_way(&record, substitute, workers).2);
                self.crowd.has_approaches = true;
            }
        }
        if (record.way, record.wish, record.route) == (way, Some(wish), Some(route)) {
            return;
        }
        self.change(id, |record| {
            record.traits &= Traits::FLIES | Traits::HISTORY;
            record.traits.set(Traits::WALKS, way != Way::Sealed);
            (record.way, record.wish, record.route, record.leg) = (way, Some(wish), Some(route), Leg::NONE);
            record.status = match way {
                Way::Barred => Status::Blocked,
                Way::Sealed => Status::Unreachable,
                Way::Approach if record.is_halted() => Status::Unreachable,
                _ => Status::Moving,
            };
        });
        // Asking now saves the tick in which the agent would find out that it has no hint.
        if way != Way::Sealed
            && self.routing.lead(&self.routing.goals[route], record.spot, record.tile, record.heading).hint
                == Hint::NONE
        {
            self.routing.need(route, record.spot);
        }
    }

    /// The route to `goal` on the agent's own nav, how the agent stands to the goal, and the route that tells it so.
    fn find_way(&mut self, record: &Record, goal: GoalKey, workers: Workers<'_>) -> (RouteKey, Way, RouteKey) {
        let wish = self.routing.goals.route(goal, record.nav, self.navs);
        if self.routing.goals[wish].is_reachable(self.navs, record.spot) {
            return (wish, Way::Open, wish);
        }
        let own = self.navs.profile(record.nav);
        let terrain = self.navs.acquire(self.world, &Profile::new(own.class, own.keys().to_vec(), None));
        if !self.navs[terrain].is_current() {
            self.update_navs(workers);
        }
        let route = self.routing.goals.route(goal, terrain, self.navs);
        self.navs.release(terrain);
        (
            wish,
            if self.routing.goals[route].is_reachable(self.navs, record.spot) { Way::Barred } else { Way::Sealed },
            route,
        )
    }
}
