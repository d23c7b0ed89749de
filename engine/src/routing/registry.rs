//! Every goal and route in use, shared by reference counts.
//!
//! ```text
//!  handle, waypoint, agent --> goal <-- route --> nav
//!                      |                 ^  |
//!                      +-----------------+  +--> table
//! ```
//!
//! An arrow is a counted reference. What loses its last one stays until [`GoalRegistry::drop_unreferenced`], since it
//! is often wanted again at once.

use std::collections::BTreeSet;
use std::ops::{Index, RangeInclusive};
use std::sync::Arc;

use smallvec::SmallVec;

use super::keys::{GoalKey, GoalTag, RouteKey, RouteTag};
use super::route::Route;
use super::target::RouteTarget;
use crate::base::cow::{Shared, SharedMap, Slab, SlabKey};
use crate::base::hash;
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, NavId, NavUpdate, Navs};
use crate::{AgentId, Error, Goal, GoalId, Place, Rect, Team, Tile};

#[derive(Clone, Debug)]
pub(super) struct GoalEntry {
    pub goal: Goal,
    /// Without one, the goal is shared by all who were ordered to an equal one.
    pub handle: Option<GoalId>,
    /// The body of the agent that the goal follows, as last seen.
    pub leader: Rect,
    /// A walker was pushed off the goal by an agent that wants the same tile for another goal.
    pub is_contested: bool,
    /// For the nearest enemy, the tiles on which enemies were last seen, in order.
    pub enemies: Option<Arc<Box<[Tile]>>>,
    /// Sorted.
    routes: SmallVec<[RouteKey; 1]>,
    /// One for the handle, and one for each agent, waypoint and route.
    pub reference_count: u32,
    /// Each agent's hash takes it in, so it is kept up as the entry changes.
    hash: u64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct GoalRegistry {
    pub(super) entries: Slab<GoalTag, GoalEntry>,
    /// The goals without a handle.
    pub(super) interned: SharedMap<Goal, GoalKey>,
    pub(super) handles: SharedMap<GoalId, GoalKey>,
    pub(super) next_handle: u32,
    /// The goals that follow an agent, by that agent.
    following: Shared<BTreeSet<(AgentId, GoalKey)>>,
    pub routes: Slab<RouteTag, Route>,
    /// The goals that are the nearest enemy.
    hunts: BTreeSet<GoalKey>,
    /// The sum of all routes' walkers.
    pub(super) walker_count: usize,
    /// How many of those have settled.
    pub settled_count: usize,
    /// What has at some time had no references. It may have gained some since, and be listed twice.
    pub(super) unreferenced_goals: Vec<GoalKey>,
    pub(super) unreferenced_routes: Vec<RouteKey>,
    /// The goals that wait for [`apply_changes`](Self::apply_changes).
    pub(super) changed: BTreeSet<GoalKey>,
    /// Whether entries are hashed as version 1 does it, by their stored bytes.
    hashes_bytes: bool,
}

impl GoalRegistry {
    pub fn new(rules: &RoutingRules) -> GoalRegistry {
        GoalRegistry { hashes_bytes: rules.demand.is_none(), ..GoalRegistry::default() }
    }

    /// Converts the hash of version 1.
    pub(super) fn rehash(&mut self) {
        self.hashes_bytes = false;
        for key in self.entries.iter().map(|(key, _)| key).collect::<Vec<_>>() {
            self.entries[key].hash = self.entry_hash(key);
        }
    }

    /// The order of these values is part of the state hash.
    fn entry_hash(&self, key: GoalKey) -> u64 {
        let GoalEntry { goal, handle, leader, is_contested, enemies, .. } = &self.entries[key];
        if self.hashes_bytes {
            return hash::encoded(&(SlabKey::number(Some(key)), goal, handle, leader, is_contested));
        }
        let word = |Tile { x, y, z }| x as u64 | (y as u64) << 16 | (z as u64) << 32;
        let place = match &goal.place {
            Place::Rect(rect) => hash::words([word(rect.low()), word(rect.high())]),
            Place::Set(tiles) => !hash::words(tiles.iter().copied().map(word)),
            Place::EnemyOf(team) => hash::encoded(&(team, enemies.as_deref())),
            Place::Agent(agent) => hash::words([agent.0.into(), word(leader.low()), word(leader.high())]),
        };
        let flags = [goal.range, goal.flees.into(), goal.approaches.into(), (*is_contested).into()];
        let handle = handle.map_or(u32::MAX, |handle| handle.0);
        hash::words([
            place,
            goal.rally.map_or(u64::MAX, word),
            u64::from(u32::from_le_bytes(flags)) << 32 | u64::from(handle),
        ])
    }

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

    /// The goal's handle, unless the game has removed it.
    pub fn handle_of(&self, key: GoalKey) -> Option<GoalId> {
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
            self.edit(key, |entry| {
                (entry.goal, entry.leader, entry.is_contested, entry.enemies) = (goal, leader, false, None)
            });
            self.retarget(key, navs);
        }
    }

    /// Targets change with their goal at once, since a load derives them from it. The rest waits for
    /// [`apply_changes`](Self::apply_changes).
    fn retarget(&mut self, goal: GoalKey, navs: &Navs) {
        let entry = &self.entries[goal];
        for &key in &entry.routes {
            let route = &mut self.routes[key];
            route.target = entry.target(&navs[route.nav]);
        }
        self.changed.insert(goal);
    }

    fn edit(&mut self, key: GoalKey, change: impl FnOnce(&mut GoalEntry)) {
        self.remove_from_indexes(key);
        change(&mut self.entries[key]);
        self.add_to_indexes(key);
    }

    /// Hashes an entry, and adds it to the goals that follow agents.
    pub(super) fn add_to_indexes(&mut self, key: GoalKey) {
        self.entries[key].hash = self.entry_hash(key);
        if let Some(leader) = self.entries[key].goal.leader() {
            self.following.insert((leader, key));
        }
        self.hunts.extend(self.entries[key].goal.hunter().map(|_| key));
    }

    fn remove_from_indexes(&mut self, key: GoalKey) {
        if let Some(leader) = self.entries[key].goal.leader() {
            self.following.remove(&(leader, key));
        }
        self.hunts.remove(&key);
    }

    /// Finds or adds a goal without a handle. Unless it is then retained, it is dropped.
    pub fn intern(&mut self, goal: &Goal, leader: Rect) -> GoalKey {
        self.interned.get(goal).copied().unwrap_or_else(|| {
            let key = self.insert(goal.clone(), None, leader);
            self.interned.insert(goal.clone(), key);
            self.unreferenced_goals.push(key);
            key
        })
    }

    fn insert(&mut self, goal: Goal, handle: Option<GoalId>, leader: Rect) -> GoalKey {
        let key = self.entries.insert(GoalEntry::new(goal, handle, leader));
        self.add_to_indexes(key);
        key
    }

    pub fn retain(&mut self, key: GoalKey) {
        self.entries[key].reference_count += 1;
    }

    pub fn release(&mut self, key: GoalKey) {
        self.entries[key].reference_count -= 1;
        self.unreferenced_goals.extend((self.entries[key].reference_count == 0).then_some(key));
    }

    /// Finds or adds the route to a goal on a nav that is up to date. Unless it is then retained, it is dropped.
    pub fn intern_route(&mut self, goal: GoalKey, id: NavId, navs: &mut Navs) -> RouteKey {
        let entry = &self.entries[goal];
        if let Some(&key) = entry.routes.iter().find(|&&key| self.routes[key].nav == id) {
            return key;
        }
        let key = self.routes.insert(Route::new(goal, id, &navs[id], entry.target(&navs[id])));
        self.attach_route(key, navs);
        self.unreferenced_routes.push(key);
        key
    }

    /// Makes a route hold its goal and its nav.
    pub(super) fn attach_route(&mut self, key: RouteKey, navs: &mut Navs) {
        let route = &self.routes[key];
        let entry = &mut self.entries[route.goal];
        entry.routes.insert(entry.routes.partition_point(|&other| other < key), key);
        entry.reference_count += 1;
        navs.retain(route.nav);
    }

    pub fn retain_route(&mut self, key: RouteKey) {
        self.routes[key].reference_count += 1;
    }

    pub fn release_route(&mut self, key: RouteKey) {
        self.routes[key].reference_count -= 1;
        self.unreferenced_routes.extend((self.routes[key].reference_count == 0).then_some(key));
    }

    /// Changes how many agents steer by a route, and how many of those have settled. Returns the route's goal.
    pub(super) fn count_followers(&mut self, key: RouteKey, walkers: i32, settled: i32) -> GoalKey {
        let route = &mut self.routes[key];
        route.walkers = route.walkers.strict_add_signed(walkers);
        route.settled = route.settled.strict_add_signed(settled);
        self.walker_count = self.walker_count.strict_add_signed(walkers as isize);
        self.settled_count = self.settled_count.strict_add_signed(settled as isize);
        route.goal
    }

    /// Counts a follower that was read from a file. Unlike a new one, it is no news to the scheduler.
    pub fn restore_follower(&mut self, key: RouteKey, is_settled: bool) {
        self.count_followers(key, 1, is_settled.into());
    }

    pub(super) fn contest(&mut self, goal: GoalKey) {
        self.edit(goal, |entry| entry.is_contested = true);
    }

    pub(super) fn routes_to(&self, goal: GoalKey) -> &[RouteKey] {
        &self.entries[goal].routes
    }

    /// Whether those who come to a goal must make room for others that have settled there.
    pub(super) fn is_crowded(&self, goal: GoalKey) -> bool {
        self.is_contested(goal) || self.followers(goal).1 > 0
    }

    pub(super) fn is_contested(&self, goal: GoalKey) -> bool {
        self.entries[goal].is_contested
    }

    /// Whether more than one agent steers for the goal of a route, or has settled at it.
    pub fn is_shared(&self, route: RouteKey) -> bool {
        self.followers(self.routes[route].goal).0 > 1
    }

    /// How many agents steer for a goal or have settled at it, and how many of those have settled.
    pub fn followers(&self, goal: GoalKey) -> (u32, u32) {
        let routes = self.routes_to(goal).iter().map(|&key| &self.routes[key]);
        routes.fold((0, 0), |(walkers, settled), route| (walkers + route.walkers, settled + route.settled))
    }

    /// Whether anybody has settled at the goal of a route.
    pub fn has_settlers(&self, route: RouteKey) -> bool {
        self.followers(self.routes[route].goal).1 > 0
    }

    /// The tiles that those who share the goal of a route cover.
    pub fn crowd_area(&self, route: RouteKey, navs: &Navs) -> u64 {
        let covered = |&key: &RouteKey| {
            let Route { nav, walkers, .. } = self.routes[key];
            u64::from(walkers) * u64::from(navs[nav].abilities.size).pow(2)
        };
        self.routes_to(self.routes[route].goal).iter().map(covered).sum()
    }

    /// Moves each goal that follows one of these agents to where `body` finds it.
    pub fn follow_leaders(
        &mut self,
        leaders: RangeInclusive<AgentId>,
        navs: &Navs,
        body: impl Fn(AgentId, GoalKey) -> Option<Rect>,
    ) {
        let goals =
            self.following.range((*leaders.start(), SlabKey::LOWEST)..).take_while(|it| leaders.contains(&it.0));
        let moved_leader = |&(leader, key): &(AgentId, GoalKey)| {
            Some((key, body(leader, key).filter(|&body| body != self.entries[key].leader)?))
        };
        for (key, body) in goals.filter_map(moved_leader).collect::<Vec<_>>() {
            // It follows the same agent as before, so only its hash changes.
            self.entries[key].leader = body;
            self.entries[key].hash = self.entry_hash(key);
            self.retarget(key, navs);
        }
    }

    /// Each goal that is the nearest enemy, with its team and the tiles of the enemies, unless they have yet to be found.
    pub fn hunts(&self) -> impl Iterator<Item = (GoalKey, Team, Option<&[Tile]>)> {
        self.hunts.iter().filter_map(|&key| {
            let entry = &self.entries[key];
            Some((key, entry.goal.hunter()?, entry.enemies.as_deref().map(|tiles| &tiles[..])))
        })
    }

    /// Moves a goal that is the nearest enemy to these tiles, which are in order.
    pub fn move_hunt(&mut self, key: GoalKey, enemies: Vec<Tile>, navs: &Navs) {
        self.edit(key, |entry| entry.enemies = Some(Arc::new(enemies.into())));
        self.retarget(key, navs);
    }

    /// Whether any goal follows an agent.
    pub fn has_leaders(&self) -> bool {
        !self.following.is_empty()
    }

    /// Whether a goal has changed since the last tick began.
    pub fn has_changed(&self, key: GoalKey) -> bool {
        self.changed.contains(&key)
    }

    /// Brings the routes of the goals that changed up to date, and names each to `moved`. Returns those goals, sorted,
    /// but for any that only a handle holds.
    pub(super) fn apply_changes(&mut self, navs: &Navs, mut moved: impl FnMut(RouteKey)) -> Vec<GoalKey> {
        let mut in_use = Vec::new();
        for goal in std::mem::take(&mut self.changed) {
            let Some(entry) = self.entries.get(goal) else { continue };
            for &key in &entry.routes {
                let route = &mut self.routes[key];
                route.target_version += 1;
                route.sources = route.target.sources(&navs[route.nav]);
                moved(key);
            }
            in_use.extend((entry.reference_count > self.handle_of(goal).is_some().into()).then_some(goal));
        }
        in_use
    }

    /// Finds anew from where the targets on a nav that has changed can be reached, and says whether that differs for
    /// any. Names to `outdated` each route whose arrival field covers a changed chunk.
    pub(super) fn apply_nav_update(
        &mut self,
        id: NavId,
        nav: &Nav,
        update: &NavUpdate,
        mut outdated: impl FnMut(RouteKey),
    ) -> bool {
        let is_edited = |chunk| update.chunks.binary_search(&chunk).is_ok();
        let (mut changed, area) = (Vec::new(), update.bounds(&nav.grid));
        for (key, route) in self.routes.iter().filter(|(_, route)| route.nav == id) {
            let bounds = route.target.bounds;
            if update.regrouped || (area.overlaps(bounds) && nav.grid.chunks_in(bounds).any(is_edited)) {
                changed.extend(Some((key, route.target.sources(nav))).filter(|(_, sources)| *sources != route.sources));
            }
            if route.arrival_field.as_ref().is_some_and(|it| it.field.window.chunks(&nav.grid).any(is_edited)) {
                outdated(key);
            }
        }
        let any_changed = !changed.is_empty();
        changed.into_iter().for_each(|(key, sources)| self.routes[key].sources = sources);
        any_changed
    }

    /// Drops the routes and goals that nobody holds. Hands each route to `dropped`, which must release its nav and
    /// table.
    pub(super) fn drop_unreferenced(&mut self, mut dropped: impl FnMut(Route)) {
        while let Some(key) = self.unreferenced_routes.pop() {
            if self.routes.get(key).is_some_and(|route| route.reference_count == 0) {
                let route = self.routes.remove(key).expect("it was just found");
                self.entries[route.goal].routes.retain(|other| *other != key);
                self.release(route.goal);
                dropped(route);
            }
        }
        while let Some(key) = self.unreferenced_goals.pop() {
            if self.entries.get(key).is_some_and(|entry| entry.reference_count == 0) {
                self.remove_from_indexes(key);
                let entry = self.entries.remove(key).expect("it was just found");
                if entry.handle.is_none() {
                    self.interned.remove(&entry.goal);
                }
            }
        }
    }

    #[inline(always)]
    pub fn goal_hash(&self, key: GoalKey) -> u64 {
        self.entries[key].hash
    }

    /// The goals with a handle. Any other counts in the hash of each agent that has it.
    pub fn hash(&self) -> u64 {
        let goals = hash::unordered(self.handles.unordered().map(|(_, &key)| self.goal_hash(key)));
        hash::words([goals, self.next_handle.into()])
    }

    /// Every entry, even one that waits to be dropped.
    pub fn storage_hash(&self) -> u64 {
        let entries = hash::unordered(self.entries.iter().map(|(_, entry)| entry.hash));
        let handles = hash::unordered(self.handles.unordered().map(|(id, _)| hash::mix(id.0.into())));
        hash::words([entries, handles, self.next_handle.into()])
    }
}

impl GoalEntry {
    pub fn new(goal: Goal, handle: Option<GoalId>, leader: Rect) -> GoalEntry {
        GoalEntry {
            hash: 0,
            goal,
            handle,
            leader,
            is_contested: false,
            enemies: None,
            routes: SmallVec::new(),
            reference_count: 0,
        }
    }

    pub fn target(&self, nav: &Nav) -> RouteTarget {
        let enemies = self.enemies.as_deref().filter(|tiles| !tiles.is_empty());
        let stand_in = enemies.map(|tiles| Goal { place: Place::Set(tiles.clone()), ..self.goal });
        RouteTarget::new(&nav.grid, stand_in.as_ref().unwrap_or(&self.goal), self.leader, nav.abilities.size)
    }
}

impl Index<RouteKey> for GoalRegistry {
    type Output = Route;

    #[inline]
    fn index(&self, key: RouteKey) -> &Route {
        &self.routes[key]
    }
}
