//! Every goal and route in use, shared by counting those who hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use rustc_hash::FxHashMap;
use slotmap::SlotMap;
use smallvec::SmallVec;

use super::Goal;
use super::goal::Place;
use super::route::{Route, RouteKey};
use super::target::Target;
use crate::nav::{Nav, NavId, Navs, Update};
use crate::{AgentId, Error, GoalId, Rect, hash};

slotmap::new_key_type! { pub(crate) struct GoalKey; }

#[derive(Clone, Debug)]
struct Shared {
    goal: Goal,
    /// Without one, the goal is shared by all who were ordered to an equal one.
    handle: Option<GoalId>,
    /// The body of the agent that the goal follows, as last seen.
    leader: Rect,
    routes: SmallVec<[RouteKey; 1]>,
    /// One for the handle, and one for each order and route.
    holds: u32,
    /// A walker was pushed off the goal by an agent that wants the same tile for another goal.
    is_contested: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Goals {
    shared: SlotMap<GoalKey, Shared>,
    by_shape: FxHashMap<Goal, GoalKey>,
    handles: BTreeMap<GoalId, GoalKey>,
    next_handle: u32,
    following: BTreeSet<GoalKey>,
    pub(super) routes: SlotMap<RouteKey, Route>,
    pub(super) walker_count: usize,
    /// Routes whose target changed, and routes whose crowd did, for the planner.
    pub(super) moved: Vec<RouteKey>,
    pub(super) stirred: Vec<RouteKey>,
    /// What may have lost its last holder. It stays until [`Goals::sweep`], since it is often wanted again at once.
    loose_goals: Vec<GoalKey>,
    loose_routes: Vec<RouteKey>,
    /// Goals that changed since their routes were last aimed.
    changed: BTreeSet<GoalKey>,
}

impl Goals {
    pub fn goal(&self, key: GoalKey) -> &Goal {
        &self.shared[key].goal
    }

    pub fn handle(&self, id: GoalId) -> Result<GoalKey, Error> {
        self.handles.get(&id).copied().ok_or(Error::UnknownGoal(id))
    }

    /// `leader` is the body of the agent that the goal follows, if it follows one.
    pub fn add_handle(&mut self, goal: Goal, leader: Rect) -> Result<GoalId, Error> {
        Error::unless_within(self.next_handle as usize + 1, u32::MAX.into(), "goal handles, counting removed ones")?;
        let id = GoalId(self.next_handle);
        self.next_handle += 1;
        let key = self.insert(goal, Some(id), leader);
        self.retain(key);
        self.handles.insert(id, key);
        Ok(id)
    }

    /// Forgets a handle. Its followers keep their goal.
    pub fn remove_handle(&mut self, id: GoalId) -> Result<(), Error> {
        let key = self.handles.remove(&id).ok_or(Error::UnknownGoal(id))?;
        self.release(key);
        Ok(())
    }

    /// Changes the goal of a handle.
    pub fn replace(&mut self, key: GoalKey, goal: Goal, leader: Rect) {
        self.following.remove(&key);
        self.following.extend(goal.leader().map(|_| key));
        let shared = &mut self.shared[key];
        if shared.goal != goal {
            (shared.goal, shared.leader, shared.is_contested) = (goal, leader, false);
            self.changed.insert(key);
        }
    }

    /// Finds or adds a goal without a handle. Unless it is then held, it goes with the next sweep.
    pub fn intern(&mut self, goal: &Goal, leader: Rect) -> GoalKey {
        self.by_shape.get(goal).copied().unwrap_or_else(|| {
            let key = self.insert(goal.clone(), None, leader);
            self.by_shape.insert(goal.clone(), key);
            self.loose_goals.push(key);
            key
        })
    }

    fn insert(&mut self, goal: Goal, handle: Option<GoalId>, leader: Rect) -> GoalKey {
        let follows = goal.leader().is_some();
        let key =
            self.shared.insert(Shared { goal, handle, leader, routes: SmallVec::new(), holds: 0, is_contested: false });
        self.following.extend(follows.then_some(key));
        key
    }

    pub fn retain(&mut self, key: GoalKey) {
        self.shared[key].holds += 1;
    }

    pub fn release(&mut self, key: GoalKey) {
        self.shared[key].holds -= 1;
        self.loose_goals.extend((self.shared[key].holds == 0).then_some(key));
    }

    /// Finds or adds the route to a goal on a nav that is up to date. Unless it is then held, it goes with the next sweep.
    pub fn route(&mut self, goal: GoalKey, id: NavId, navs: &mut Navs) -> RouteKey {
        let shared = &mut self.shared[goal];
        if let Some(&key) = shared.routes.iter().find(|&&key| self.routes[key].nav == id) {
            return key;
        }
        let key = self.routes.insert(Route::new(goal, id, &navs[id], shared.target(&navs[id])));
        shared.routes.push(key);
        shared.holds += 1;
        navs.retain(id);
        self.loose_routes.push(key);
        key
    }

    pub fn retain_route(&mut self, key: RouteKey) {
        self.routes[key].holds += 1;
    }

    pub fn release_route(&mut self, key: RouteKey) {
        self.routes[key].holds -= 1;
        self.loose_routes.extend((self.routes[key].holds == 0).then_some(key));
    }

    /// Changes how many agents steer by a route, and how many of those rest.
    pub fn count(&mut self, key: RouteKey, walkers: i32, settled: i32) {
        let route = &mut self.routes[key];
        route.walkers = route.walkers.strict_add_signed(walkers);
        route.settled = route.settled.strict_add_signed(settled);
        self.walker_count = self.walker_count.strict_add_signed(walkers as isize);
        let goal = route.goal;
        if settled != 0 || self.is_crowded(goal) {
            self.stir(goal);
        }
    }

    /// Lets the walkers of a goal settle beside it, as if they were many.
    pub fn contest(&mut self, route: RouteKey) {
        let goal = self.routes[route].goal;
        self.shared[goal].is_contested = true;
        self.stir(goal);
    }

    fn stir(&mut self, goal: GoalKey) {
        for &key in &self.shared[goal].routes {
            if self.stirred.last() != Some(&key) {
                self.stirred.push(key);
            }
        }
    }

    /// Whether those who come to a goal must mind others that rest there.
    pub(super) fn is_crowded(&self, goal: GoalKey) -> bool {
        let shared = &self.shared[goal];
        shared.is_contested || shared.routes.iter().any(|&key| self.routes[key].settled > 0)
    }

    /// Moves each goal that follows an agent to where `body` finds it.
    pub fn follow_leaders(&mut self, body: impl Fn(AgentId, GoalKey) -> Option<Rect>) {
        for &key in &self.following {
            let shared = &mut self.shared[key];
            if let Some(body) =
                shared.goal.leader().and_then(|leader| body(leader, key)).filter(|&body| body != shared.leader)
            {
                shared.leader = body;
                self.changed.insert(key);
            }
        }
    }

    /// Aims the routes of the goals that changed, and returns them, sorted.
    pub fn aim(&mut self, navs: &Navs) -> Vec<RouteKey> {
        let mut aimed = Vec::new();
        for shared in std::mem::take(&mut self.changed).into_iter().filter_map(|key| self.shared.get(key)) {
            for &key in &shared.routes {
                let route = &mut self.routes[key];
                route.target = shared.target(&navs[route.nav]);
                route.target_version += 1;
                route.needs_whole_world = false;
                route.survey(&navs[route.nav]);
                aimed.push(key);
            }
        }
        self.moved.extend(&aimed);
        aimed.sort_unstable();
        aimed
    }

    /// Catches up with a change of a nav, and says whether any target's reach changed.
    pub fn survey(&mut self, id: NavId, nav: &Nav, update: &Update) -> bool {
        let mut changed = false;
        for (key, route) in self.routes.iter_mut().filter(|(_, route)| route.nav == id) {
            let is_touched = |chunk| update.chunks.binary_search(&chunk).is_ok();
            if update.regrouped || nav.grid.chunks_in(route.target.bounds).any(is_touched) {
                changed |= route.survey(nav);
            }
            self.stirred.extend(
                route.near.as_ref().filter(|near| near.field.window.chunks(&nav.grid).any(is_touched)).map(|_| key),
            );
        }
        changed
    }

    /// Drops what nobody holds, and hands each such route to `dropped`.
    pub(super) fn sweep(&mut self, mut dropped: impl FnMut(Route)) {
        while let Some(key) = self.loose_routes.pop() {
            if self.routes.get(key).is_some_and(|route| route.holds == 0) {
                let route = self.routes.remove(key).expect("it was just found");
                self.shared[route.goal].routes.retain(|other| *other != key);
                self.release(route.goal);
                dropped(route);
            }
        }
        while let Some(key) = self.loose_goals.pop() {
            if self.shared.get(key).is_some_and(|shared| shared.holds == 0) {
                let shared = self.shared.remove(key).expect("it was just found");
                self.following.remove(&key);
                if shared.handle.is_none() {
                    self.by_shape.remove(&shared.goal);
                }
            }
        }
    }

    pub fn hash_of(&self, key: GoalKey) -> u64 {
        let Shared { goal, handle, leader, is_contested, .. } = &self.shared[key];
        let place = match &goal.place {
            Place::Rect(rect) => hash::tiles([rect.low(), rect.high()]),
            Place::Set(tiles) => !hash::tiles(tiles.iter().copied()),
            Place::Agent(agent) => hash::tiles([leader.low()]) ^ u64::from(agent.0),
        };
        let flags = [goal.range, goal.flees.into(), goal.approaches.into(), (*is_contested).into()];
        hash::words([
            place ^ hash::tiles(goal.rally).rotate_left(1),
            u32::from_le_bytes(flags).into(),
            handle.map_or(u64::MAX, |id| id.0.into()),
        ])
    }

    /// The hash of every goal, for those who hold them to look up.
    pub fn hashes(&self) -> slotmap::SecondaryMap<GoalKey, u64> {
        self.shared.keys().map(|key| (key, self.hash_of(key))).collect()
    }

    pub fn hash_of_handles(&self) -> u64 {
        hash::words(self.handles.values().map(|&key| self.hash_of(key)).chain([self.next_handle.into()]))
    }
}

impl Shared {
    fn target(&self, nav: &Nav) -> Target {
        Target::new(&nav.grid, &self.goal, self.leader, nav.abilities.size)
    }
}

impl Index<RouteKey> for Goals {
    type Output = Route;

    #[inline]
    fn index(&self, key: RouteKey) -> &Route {
        &self.routes[key]
    }
}
