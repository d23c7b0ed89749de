//! Every goal and route in use, shared by counting those who hold them.

use std::collections::BTreeSet;
use std::ops::{Index, RangeInclusive};

use smallvec::SmallVec;

use super::route::{Route, RouteKey, RouteTag};
use super::target::RouteTarget;
use crate::base::cow::{Key, Shared, SharedMap, Slab, key};
use crate::base::hash;
use crate::world::nav::{Nav, NavId, Navs, Update};
use crate::{AgentId, Destination, Error, Goal, GoalId, Rect};

key!(pub(crate) GoalKey, GoalTag);

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub goal: Goal,
    /// Without one, the goal is shared by all who were ordered to an equal one.
    pub handle: Option<GoalId>,
    /// The body of the agent that the goal follows, as last seen.
    pub leader: Rect,
    /// A walker was pushed off the goal by an agent that wants the same tile for another goal.
    pub is_contested: bool,
    /// Sorted.
    routes: SmallVec<[RouteKey; 1]>,
    /// One for the handle, and one for each order and route.
    pub holds: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct GoalRegistry {
    pub(super) entries: Slab<GoalTag, Entry>,
    pub(super) by_shape: SharedMap<Goal, GoalKey>,
    pub(super) handles: SharedMap<GoalId, GoalKey>,
    pub(super) next_handle: u32,
    following: Shared<BTreeSet<(AgentId, GoalKey)>>,
    pub(super) routes: Slab<RouteTag, Route>,
    pub(super) walker_count: usize,
    /// Routes whose target changed in this tick, and routes whose crowd did, for the planner.
    pub(super) moved: Vec<RouteKey>,
    pub(super) stirred: Vec<RouteKey>,
    /// What may have lost its last holder. It stays until [`GoalRegistry::sweep`], since it is often wanted again at once.
    pub(super) loose_goals: Vec<GoalKey>,
    pub(super) loose_routes: Vec<RouteKey>,
    /// Goals that changed since their routes were last aimed.
    pub(super) changed: BTreeSet<GoalKey>,
    /// The sum of the entries' hashes. There may be one for each agent, so it is kept up as they change.
    entry_hashes: u64,
}

impl GoalRegistry {
    pub fn has(&self, key: GoalKey) -> bool {
        self.entries.get(key).is_some()
    }

    /// Starts loading a route, without waiting for any of it.
    #[inline(always)]
    pub fn prefetch(&self, key: RouteKey) {
        self.routes.prefetch(key);
    }

    /// The route with a key that was read from a file.
    pub fn get(&self, key: RouteKey) -> Option<&Route> {
        self.routes.get(key)
    }

    pub fn goal(&self, key: GoalKey) -> &Goal {
        &self.entries[key].goal
    }

    /// The goal as an order would name it.
    pub fn destination(&self, key: GoalKey) -> Destination {
        self.handle_of(key).map_or_else(|| self.goal(key).clone().into(), Destination::Shared)
    }

    /// Unless the game has removed it.
    fn handle_of(&self, key: GoalKey) -> Option<GoalId> {
        self.entries[key].handle.filter(|&handle| self.handle(handle).is_ok())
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
    pub fn replace(&mut self, key: GoalKey, goal: Goal, leader: Rect, navs: &Navs) {
        if self.entries[key].goal != goal {
            self.edit(key, |entry| (entry.goal, entry.leader, entry.is_contested) = (goal, leader, false));
            self.retarget(key, navs);
        }
    }

    /// Targets follow their goal at once, since a load derives them from it. The rest waits for [`aim`](Self::aim).
    fn retarget(&mut self, goal: GoalKey, navs: &Navs) {
        let entry = &self.entries[goal];
        for &key in &entry.routes {
            let route = &mut self.routes[key];
            route.target = entry.target(&navs[route.nav]);
        }
        self.changed.insert(goal);
    }

    fn edit(&mut self, key: GoalKey, change: impl FnOnce(&mut Entry)) {
        self.unlist(key);
        change(&mut self.entries[key]);
        self.list(key);
    }

    /// Adds an entry to what is derived from its goal.
    pub(super) fn list(&mut self, key: GoalKey) {
        self.entry_hashes = self.entry_hashes.wrapping_add(self.entries[key].hash(key));
        if let Some(leader) = self.entries[key].goal.leader() {
            self.following.insert((leader, key));
        }
    }

    fn unlist(&mut self, key: GoalKey) {
        self.entry_hashes = self.entry_hashes.wrapping_sub(self.entries[key].hash(key));
        if let Some(leader) = self.entries[key].goal.leader() {
            self.following.remove(&(leader, key));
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
        let key = self.entries.insert(Entry::new(goal, handle, leader));
        self.list(key);
        key
    }

    pub fn retain(&mut self, key: GoalKey) {
        self.entries[key].holds += 1;
    }

    pub fn release(&mut self, key: GoalKey) {
        self.entries[key].holds -= 1;
        self.loose_goals.extend((self.entries[key].holds == 0).then_some(key));
    }

    /// Finds or adds the route to a goal on a nav that is up to date. Unless it is then held, it goes with the next sweep.
    pub fn intern_route(&mut self, goal: GoalKey, id: NavId, navs: &mut Navs) -> RouteKey {
        let entry = &self.entries[goal];
        if let Some(&key) = entry.routes.iter().find(|&&key| self.routes[key].nav == id) {
            return key;
        }
        let key = self.routes.insert(Route::new(goal, id, &navs[id], entry.target(&navs[id])));
        self.list_route(key, navs);
        self.loose_routes.push(key);
        key
    }

    /// Makes a route hold its goal and its nav.
    pub(super) fn list_route(&mut self, key: RouteKey, navs: &mut Navs) {
        let route = &self.routes[key];
        let entry = &mut self.entries[route.goal];
        entry.routes.insert(entry.routes.partition_point(|&other| other < key), key);
        entry.holds += 1;
        navs.retain(route.nav);
    }

    pub fn retain_route(&mut self, key: RouteKey) {
        self.routes[key].holds += 1;
    }

    pub fn release_route(&mut self, key: RouteKey) {
        self.routes[key].holds -= 1;
        self.loose_routes.extend((self.routes[key].holds == 0).then_some(key));
    }

    /// Changes how many agents steer by a route, and how many of those rest.
    pub(super) fn count(&mut self, key: RouteKey, walkers: i32, settled: i32) {
        let route = &mut self.routes[key];
        route.walkers = route.walkers.strict_add_signed(walkers);
        route.settled = route.settled.strict_add_signed(settled);
        self.walker_count = self.walker_count.strict_add_signed(walkers as isize);
        let goal = route.goal;
        if settled != 0 || self.is_crowded(goal) {
            self.stir(goal);
        }
    }

    /// Counts a follower that was read from a file. Unlike a new one, it is no news to the scheduler.
    pub fn restore_follower(&mut self, key: RouteKey, is_settled: bool) {
        let route = &mut self.routes[key];
        route.walkers += 1;
        route.settled += u32::from(is_settled);
        self.walker_count += 1;
    }

    /// Lets the walkers of a goal settle beside it, as if they were many.
    pub(super) fn contest(&mut self, route: RouteKey) {
        let goal = self.routes[route].goal;
        self.edit(goal, |entry| entry.is_contested = true);
        self.stir(goal);
    }

    fn stir(&mut self, goal: GoalKey) {
        for &key in &self.entries[goal].routes {
            if self.stirred.last() != Some(&key) {
                self.stirred.push(key);
            }
        }
    }

    /// Whether those who come to a goal must mind others that rest there.
    pub(super) fn is_crowded(&self, goal: GoalKey) -> bool {
        let entry = &self.entries[goal];
        entry.is_contested || entry.routes.iter().any(|&key| self.routes[key].settled > 0)
    }

    /// Moves each goal that follows one of these agents to where `body` finds it.
    pub fn follow_leaders(
        &mut self,
        leaders: RangeInclusive<AgentId>,
        navs: &Navs,
        body: impl Fn(AgentId, GoalKey) -> Option<Rect>,
    ) {
        let goals = self.following.range((*leaders.start(), Key::LOWEST)..).take_while(|it| leaders.contains(&it.0));
        let sighting = |&(leader, key): &(AgentId, GoalKey)| {
            Some((key, body(leader, key).filter(|&body| body != self.entries[key].leader)?))
        };
        for (key, body) in goals.filter_map(sighting).collect::<Vec<_>>() {
            self.edit(key, |entry| entry.leader = body);
            self.retarget(key, navs);
        }
    }

    /// Whether a goal has changed since the last tick began.
    pub fn has_changed(&self, key: GoalKey) -> bool {
        self.changed.contains(&key)
    }

    /// Aims the routes of the goals that changed. Returns those of the goals that are held by more than a handle, sorted.
    pub(super) fn aim(&mut self, navs: &Navs) -> Vec<GoalKey> {
        let mut aimed = Vec::new();
        for goal in std::mem::take(&mut self.changed) {
            let Some(entry) = self.entries.get(goal) else { continue };
            for &key in &entry.routes {
                let route = &mut self.routes[key];
                route.target_version += 1;
                route.needs_whole_world = false;
                route.sources = route.survey(&navs[route.nav]);
                self.moved.push(key);
            }
            aimed.extend((entry.holds > self.handle_of(goal).is_some().into()).then_some(goal));
        }
        aimed
    }

    /// Catches up with a change of a nav, and says whether any target's reach changed.
    pub(super) fn survey(&mut self, id: NavId, nav: &Nav, update: &Update) -> bool {
        let mut changed = Vec::new();
        for (key, route) in self.routes.iter().filter(|(_, route)| route.nav == id) {
            let is_touched = |chunk| update.chunks.binary_search(&chunk).is_ok();
            if update.regrouped || nav.grid.chunks_in(route.target.bounds).any(is_touched) {
                changed.extend(Some((key, route.survey(nav))).filter(|(_, sources)| *sources != route.sources));
            }
            self.stirred.extend(
                route.near.as_ref().filter(|near| near.field.window.chunks(&nav.grid).any(is_touched)).map(|_| key),
            );
        }
        let any_changed = !changed.is_empty();
        changed.into_iter().for_each(|(key, sources)| self.routes[key].sources = sources);
        any_changed
    }

    /// Drops what nobody holds, and hands each such route to `dropped`.
    pub(super) fn sweep(&mut self, mut dropped: impl FnMut(Route)) {
        while let Some(key) = self.loose_routes.pop() {
            if self.routes.get(key).is_some_and(|route| route.holds == 0) {
                let route = self.routes.remove(key).expect("it was just found");
                self.entries[route.goal].routes.retain(|other| *other != key);
                self.release(route.goal);
                dropped(route);
            }
        }
        while let Some(key) = self.loose_goals.pop() {
            if self.entries.get(key).is_some_and(|entry| entry.holds == 0) {
                self.unlist(key);
                let entry = self.entries.remove(key).expect("it was just found");
                if entry.handle.is_none() {
                    self.by_shape.remove(&entry.goal);
                }
            }
        }
    }

    pub fn hash(&self) -> u64 {
        let handles = hash::unordered(self.handles.unordered().map(|(id, _)| hash::mix(id.0.into())));
        hash::words([self.entry_hashes, handles, self.next_handle.into()])
    }
}

impl Entry {
    pub fn new(goal: Goal, handle: Option<GoalId>, leader: Rect) -> Entry {
        Entry { goal, handle, leader, is_contested: false, routes: SmallVec::new(), holds: 0 }
    }

    fn hash(&self, key: GoalKey) -> u64 {
        hash::encoded(&(Key::number(Some(key)), &self.goal, self.handle, self.leader, self.is_contested))
    }

    pub fn target(&self, nav: &Nav) -> RouteTarget {
        RouteTarget::new(&nav.grid, &self.goal, self.leader, nav.abilities.size)
    }
}

impl Index<RouteKey> for GoalRegistry {
    type Output = Route;

    #[inline]
    fn index(&self, key: RouteKey) -> &Route {
        &self.routes[key]
    }
}
