//! Decides, once a tick, which fields, tables and atlases to make, and publishes those that are due.
//!
//! Nothing is made until an agent reports that it has no usable hint. The same report heals whatever went stale, so an
//! edit needs no list of what it invalidates. Everything published is then refreshed in turn.

use std::sync::{Arc, LazyLock};

use throng_jobs::{Executor, SharedWork};
use throng_shaders::Compute;

use super::atlas::AtlasUpkeep;
use super::basin::{Basin, Tolls};
use super::flow_cell::FlowPages;
use super::job::{Job, Made, Output, RoutingJobs, Task};
use super::queues::{Chore, Item, Need, Turn};
use super::route::{Published, Route, RouteKey, Vintage};
use super::table::Piece;
use super::window::Window;
use super::{ExitPortal, FlowCell, Routing, camp};
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::rules::RoutingRules;
use crate::world::nav::{Nav, NavId, Navs};
use crate::world::prices::Prices;

/// The first tick's multiple of the budget for agents that wait.
const SET_UP_BOOST: u32 = 16;

/// A revision of an atlas takes this many ticks' worth of repricing.
const REPRICING_TICKS: u32 = 4;

/// A field is made anew at once when its goal is this many tiles from where it was. Until then the near field serves.
const DRIFT_TILES: u32 = 16;

/// The most items that a tick looks at in search of a stale one.
const REFRESH_LOOKS: usize = 512;

/// From this many chunks on, a field is a call of the distance kernel, which may run on the GPU.
const LARGE_FIELD_UNITS: usize = 4;

/// What planning reads.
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
    /// Those who pass through crowds have no reason to go round them.
    fn prices_for(&self, nav: &Nav) -> &Arc<Prices> {
        static FREE: LazyLock<Arc<Prices>> = LazyLock::new(Arc::default);
        if nav.abilities.collides { self.prices } else { &FREE }
    }
}

impl Routing {
    /// Publishes what is due, and requests what is wanted and paid for. Small and pressing work is published at once.
    pub fn schedule_and_publish(&mut self, jobs: &mut RoutingJobs, navs: &Navs, inputs: SchedulerInputs<'_>) {
        self.queues.boost = if inputs.tick == 1 { SET_UP_BOOST } else { 1 };
        self.queues.rest();
        let mut planner = Planner { routing: self, jobs, navs, inputs };
        planner.publish();
        let mut travellers = planner.hear_needs();
        travellers.extend(planner.follow_goals());
        planner.revise_atlases();
        planner.publish();
        for group in travellers.chunk_by(|a, b| a.0 == b.0) {
            planner.list_tables(group[0].0, group.iter().map(|&(_, from)| from));
        }
        Need::ALL.into_iter().for_each(|need| planner.serve(need));
        planner.publish();
    }

    /// Drops the goals and routes that nobody holds, and now and then such tables, portal graphs and navs.
    pub fn drop_unreferenced(&mut self, jobs: &mut RoutingJobs, navs: &mut Navs, rules: &RoutingRules, tick: u64) {
        self.goals.sweep(|route| {
            self.directory.release(route.table);
            navs.release(route.nav);
        });
        if !tick.is_multiple_of(rules.sweep_ticks) {
            return;
        }
        self.directory.sweep();
        navs.drop_unused(|id| {
            jobs.retain(|_, job| job.atlas_of != Some(id));
            self.atlases.get_mut(id.index()).map(std::mem::take);
        });
    }
}

struct Planner<'a> {
    routing: &'a mut Routing,
    jobs: &'a mut RoutingJobs,
    navs: &'a Navs,
    inputs: SchedulerInputs<'a>,
}

impl Planner<'_> {
    fn publish(&mut self) {
        let Routing { goals, atlases, directory, queues, .. } = &mut *self.routing;
        self.jobs.publish(self.inputs.executor, self.inputs.tick, |Output(made)| match made {
            Made::Field(item @ Item::Field(key), field) => {
                let Some(route) = goals.routes.get_mut(key) else { return };
                if field.field.is_whole {
                    directory.release(route.table.take());
                }
                // There is little to choose within one chunk, and there may be a field like that for every agent.
                if field.field.is_whole || field.field.window.len() > 1 || route.walkers > 1 {
                    queues.enrol(item, &mut route.field_turn);
                }
                (route.field, route.field_turn.is_pending) = (Some(field), false);
                goals.stirred.extend(route.near.as_ref().map(|_| key));
            }
            Made::Field(Item::Near(key), field) => {
                let Some(route) = goals.routes.get_mut(key) else { return };
                (route.near, route.near_turn.is_pending) = (Some(field), false);
            }
            Made::Field(Item::Table(_), _) => unreachable!("a table is no field"),
            Made::Table(key, table) => {
                let Some(listing) = directory.listings.get_mut(key) else { return };
                (listing.table, listing.turn.is_pending) = (Some(table), false);
                queues.enrol(Item::Table(key), &mut listing.turn);
            }
            Made::Atlas(nav, atlas) => {
                let upkeep = &mut atlases[nav.index()];
                (upkeep.atlas, upkeep.is_pending) = (Some(atlas), false);
            }
        });
    }

    /// Queues the fields that agents lack, and returns the routes that need the hierarchy too.
    fn hear_needs(&mut self) -> Vec<(RouteKey, TileIndex)> {
        let mut needs = std::mem::take(&mut self.routing.needs);
        Routing::dedup_requests(&mut needs);
        let mut last_window = None;
        let mut backlog_units = self.routing.queues.waiting[Need::First as usize].len();
        needs.retain(|&(key, tile_index)| {
            let Some(route) = self.routing.goals.routes.get_mut(key).filter(|route| route.has_movers()) else {
                return false;
            };
            let nav = &self.navs[route.nav];
            route.refocus(nav, tile_index);
            let aim = (key, route.focus);
            last_window.take_if(|(other, _)| *other != aim);
            let (_, window) = *last_window.get_or_insert_with(|| (aim, self.window(&self.routing.goals[key])));
            let Routing { goals, queues, .. } = &mut *self.routing;
            let route = &mut goals.routes[key];
            let is_covered = window.index(nav.grid.tile(tile_index)).is_some();
            let is_made =
                route.is_field_current(nav) && route.field.as_ref().is_some_and(|made| made.field.window == window);
            if !is_made && (is_covered || window != Window::around(&nav.grid, route.target.bounds, 0)) {
                let need = if is_covered && route.field.is_none() { Need::First } else { Need::Repair };
                let is_new = route.field_turn.queued.is_none() && !route.field_turn.is_pending;
                backlog_units += if is_new && need == Need::First { window.len() } else { 0 };
                queues.want(Item::Field(key), &mut route.field_turn, need);
            }
            // A lone walker is better off on its way at once than in a long queue for a field of its own.
            let waits_long =
                route.field.is_none() && route.walkers == 1 && backlog_units > queues.budget(Need::First) as usize;
            let needs_tables = window != Window::whole(&nav.grid) || waits_long;
            // While edits keep coming no field is current, so an old one must tell that it does not lead there.
            let falls_short =
                |made: &Arc<Published>| made.field.flow_cell(tile_index, nav.grid.tile(tile_index)) == FlowCell::NONE;
            if needs_tables && (is_made || !is_covered || waits_long || route.field.as_ref().is_some_and(falls_short)) {
                let nav = route.nav;
                self.upkeep(nav).is_wanted = true;
            }
            needs_tables
        });
        needs
    }

    /// Queues the fields of goals that moved or filled up, and returns those of them that use the hierarchy.
    fn follow_goals(&mut self) -> Vec<(RouteKey, TileIndex)> {
        let Routing { goals, queues, .. } = &mut *self.routing;
        let mut travellers = Vec::new();
        for key in goals.moved.drain(..) {
            let Some(route) = goals.routes.get_mut(key) else { continue };
            let drift = |made: &Published| {
                made.ends
                    .low()
                    .manhattan(route.target.bounds.low())
                    .max(made.ends.high().manhattan(route.target.bounds.high()))
            };
            if let Some(made) = route.field.as_deref() {
                let has_left = !made.field.window.area().overlaps(route.target.bounds);
                if has_left || drift(made) > DRIFT_TILES || !route.target.is_round() {
                    queues.want(Item::Field(key), &mut route.field_turn, Need::Repair);
                }
                queues.enrol(Item::Field(key), &mut route.field_turn);
            }
            if let Some(focus) = route.focus {
                route.refocus(&self.navs[route.nav], focus);
                travellers.extend(route.table.map(|_| (key, focus)));
            }
            goals.stirred.push(key);
        }
        let mut stirred = std::mem::take(&mut goals.stirred);
        stirred.sort_unstable();
        stirred.dedup();
        stirred.retain(|&key| {
            let Some(route) = goals.routes.get(key) else { return false };
            let has_drifted = route.target_version > route.field.as_ref().map_or(0, |made| made.vintage.target);
            let is_wanted = has_drifted || goals.is_crowded(route.goal);
            let route = &mut goals.routes[key];
            if route.near_turn.is_pending {
                return true;
            } else if is_wanted && route.has_movers() {
                queues.want(Item::Near(key), &mut route.near_turn, Need::Near);
            } else {
                (route.near, route.near_turn.queued) = (None, None);
            }
            false
        });
        goals.stirred = stirred;
        travellers
    }

    fn revise_atlases(&mut self) {
        for (id, nav) in self.navs.iter() {
            let Routing { atlases, directory, queues, .. } = &mut *self.routing;
            let Some(upkeep) = atlases.get_mut(id.index()).filter(|upkeep| upkeep.is_wanted && !upkeep.is_pending)
            else {
                continue;
            };
            let need = match upkeep.atlas {
                None => Need::First,
                Some(_)
                    if !directory.listings.iter().any(|(_, listing)| listing.nav == id) && upkeep.dirty.is_empty() =>
                {
                    continue;
                }
                Some(_) if upkeep.dirty.is_empty() && queues.is_resting(Chore::Gates) => continue,
                Some(_) if upkeep.dirty.is_empty() => Need::RefreshTable,
                Some(_) => Need::Repair,
            };
            let repricing_units = queues.budget(Need::RefreshTable).saturating_mul(REPRICING_TICKS);
            let Some(revision) = upkeep.next_revision(nav, self.inputs.prices_for(nav), repricing_units) else {
                continue;
            };
            upkeep.is_pending = true;
            if need == Need::RefreshTable {
                queues.owe(Chore::Gates, revision.units, self.inputs.step_ticks);
            }
            // An atlas has a budget to itself, and all threads work on it.
            let ticks =
                revision.units.div_ceil(queues.budget(need)) - u32::from(need == Need::First && revision.units > 0);
            let task = SharedWork::new(Task::Atlas { nav: id, revision: Box::new(revision) });
            self.jobs.request(Job { charge: None, atlas_of: Some(id), task }, self.inputs.tick + u64::from(ticks));
        }
    }

    /// Lists the tables that lead to a route's focus, and queues those that are missing or predate an edit.
    fn list_tables(&mut self, key: RouteKey, mut starts: impl Iterator<Item = TileIndex>) {
        let Routing { goals, atlases, directory, queues, .. } = &mut *self.routing;
        let route = &mut goals.routes[key];
        let nav = &self.navs[route.nav];
        let Some(atlas) = atlases.get(route.nav.index()).and_then(|upkeep| upkeep.atlas.as_deref()) else { return };
        let piece = route.focus.and_then(|focus| Piece::at(atlas, focus, 0));
        let table = piece.map(|piece| directory.acquire(route.nav, atlas, piece));
        directory.release(std::mem::replace(&mut route.table, table));
        let mut is_current = atlas.nav_version == nav.version;
        let mut next = table;
        while let Some(key) = next {
            let listing = &mut directory.listings[key];
            let need = match &listing.table {
                None => Some(Need::First),
                Some(table) => (table.nav_version != atlas.nav_version).then_some(Need::Repair),
            };
            need.inspect(|&need| queues.want(Item::Table(key), &mut listing.turn, need));
            (is_current, next) = (is_current && need.is_none(), listing.parent);
        }

        let route = &self.routing.goals[key];
        let expects_field = route.field_turn.is_pending || route.field_turn.queued.is_some();
        let is_like_the_next =
            |made: &Published| made.vintage.target == route.target_version && made.field.window == self.window(route);
        if expects_field && !route.field.as_deref().is_some_and(is_like_the_next) {
            return;
        }
        let is_current = is_current && !expects_field;
        let is_let_down = |from: TileIndex| {
            // While edits keep coming the tables and the field are never current, but the regions always are.
            (is_current || route.focus.is_some_and(|focus| !nav.connects(from, focus)))
                && route.is_reachable(self.navs, from)
                && self.routing.look_up(route, ExitPortal::NONE, from, nav.grid.tile(from), Heading::LINK).flow_cell
                    == FlowCell::NONE
        };
        if starts.any(is_let_down) {
            self.routing.goals.routes[key].needs_whole_world = true;
        }
    }

    /// Starts the jobs at the head of one queue, as far as its budget goes.
    fn serve(&mut self, need: Need) {
        let charges = self.jobs.iter().filter_map(|(_, job)| job.charge).filter(|&(account, _)| account == need);
        let mut spent: u32 = charges.map(|(_, units)| units).sum();
        let (budget, slice) = (self.routing.queues.budget(need), self.routing.queues.slice(need));
        let waiting = self.routing.queues.waiting[need as usize].len();
        for _ in 0..if need.is_round() { waiting.min(REFRESH_LOOKS) } else { waiting } {
            if spent >= budget {
                break;
            }
            let item = self.routing.queues.waiting[need as usize].pop_front().expect("the queue was measured");
            let Some(turn) = self.turn(item) else { continue };
            let chore = need.is_round().then(|| self.chore(item)).flatten();
            if chore.is_some_and(|kind| self.routing.queues.is_resting(kind)) {
                return self.routing.queues.waiting[need as usize].push_front(item);
            }
            let is_due = if need.is_round() {
                let is_free = !turn.is_pending && turn.queued.is_none();
                self.routing.queues.waiting[need as usize].push_back(item);
                is_free && self.is_stale(item) && !self.sits_out(item)
            } else {
                turn.queued == Some(need)
            };
            if is_due {
                *self.turn_mut(item) = Turn { queued: None, is_pending: true, ..turn };
                // What nobody waits for runs beside the moves, and not before them.
                let is_at_once = |units: u32| units <= slice && need <= Need::Near;
                let (task, units) = self.task(item, is_at_once);
                let units = units.max(1);
                let ticks = units.div_ceil(slice);
                spent += units.div_ceil(ticks);
                chore.inspect(|&kind| self.routing.queues.owe(kind, units, self.inputs.step_ticks));
                let delay = if is_at_once(units) { 0 } else { ticks };
                self.jobs.request(
                    Job { charge: Some((need, units.div_ceil(ticks))), atlas_of: None, task: SharedWork::new(task) },
                    self.inputs.tick + u64::from(delay),
                );
            }
        }
    }

    /// Apart from [`Planner::turn_mut`], so that a look copies no page that a snapshot shares.
    fn turn(&self, item: Item) -> Option<Turn> {
        let Routing { goals, directory, .. } = &*self.routing;
        match item {
            Item::Field(key) => goals.routes.get(key).map(|route| route.field_turn),
            Item::Near(key) => goals.routes.get(key).map(|route| route.near_turn),
            Item::Table(key) => directory.listings.get(key).map(|listing| listing.turn),
        }
    }

    fn turn_mut(&mut self, item: Item) -> &mut Turn {
        let Routing { goals, directory, .. } = &mut *self.routing;
        match item {
            Item::Field(key) => &mut goals.routes[key].field_turn,
            Item::Near(key) => &mut goals.routes[key].near_turn,
            Item::Table(key) => &mut directory.listings[key].turn,
        }
    }

    /// Whether a stale table lets this turn pass. The coarse ones choose among the bottlenecks, and go round faster.
    fn sits_out(&mut self, item: Item) -> bool {
        let Item::Table(key) = item else { return false };
        let listing = &mut self.routing.directory.listings[key];
        listing.turns_passed =
            if listing.parent.is_some() { (listing.turns_passed + 1) % self.inputs.rules.fine_table_turns } else { 0 };
        listing.turns_passed != 0
    }

    /// What chore it is to make an item again, unless the terrain or its target has changed.
    fn chore(&self, item: Item) -> Option<Chore> {
        match item {
            Item::Field(key) | Item::Near(key) => {
                let route = &self.routing.goals[key];
                route.is_field_current(&self.navs[route.nav]).then_some(Chore::Fields)
            }
            Item::Table(key) => {
                let listing = &self.routing.directory.listings[key];
                (listing.table.as_ref()?.nav_version == self.navs[listing.nav].version).then_some(Chore::Tables)
            }
        }
    }

    fn is_stale(&self, item: Item) -> bool {
        match item {
            Item::Field(key) | Item::Near(key) => {
                let route = &self.routing.goals[key];
                let Some(made) = &route.field else { return false };
                let window = self.window(route);
                let has_changed = made.vintage != self.vintage(route) || made.field.window != window;
                (has_changed && route.has_movers()) || made.field.window.len() > 2 * window.len()
            }
            Item::Table(key) => {
                let listing = &self.routing.directory.listings[key];
                listing
                    .table
                    .as_ref()
                    .zip(self.routing.atlas(listing.nav))
                    .is_some_and(|(table, atlas)| table.atlas_version != atlas.version)
            }
        }
    }

    /// The work of making an item, and its size in units.
    fn task(&self, item: Item, is_at_once: impl Fn(u32) -> bool) -> (Task, u32) {
        let key = match item {
            Item::Field(key) | Item::Near(key) => key,
            Item::Table(key) => {
                let listing = &self.routing.directory.listings[key];
                let atlas = self.routing.atlases[listing.nav.index()].atlas.clone().expect("a listing has an atlas");
                let units = listing.piece.units(&atlas);
                return (Task::Table { key, atlas, piece: listing.piece, made: None }, units);
            }
        };
        let route = &self.routing.goals[key];
        let (nav, window): (&Nav, _) = (&self.navs[route.nav], self.window(route));
        let flood = if item == Item::Near(key) {
            let is_crowded = nav.abilities.collides && self.routing.goals.is_crowded(route.goal);
            camp::flood(route, nav, window.area(), |tile_index| is_crowded && (self.inputs.is_settled)(tile_index))
        } else {
            let basin = Basin::new(nav, window, Tolls::Published(self.inputs.prices_for(nav).clone()));
            basin.flood(route.target.tile_indices(nav, window.area()))
        };
        let units = flood.page_count() as u32;
        // A near field has tolls of its own and is due at once, so a GPU could neither batch nor hide it.
        let flood = if item == Item::Near(key) || flood.page_count() < LARGE_FIELD_UNITS {
            flood.on_cpu()
        } else {
            self.inputs.compute.distance(flood.awaited(is_at_once(units)))
        };
        (Task::Field { item, flood: Box::new(flood), vintage: self.vintage(route), ends: route.target.bounds }, units)
    }

    fn vintage(&self, route: &Route) -> Vintage {
        let nav = &self.navs[route.nav];
        Vintage { nav: nav.version, target: route.target_version, prices: self.inputs.prices_for(nav).version }
    }

    /// Routes share the memory by their walkers.
    fn window(&self, route: &Route) -> Window {
        let nav = &self.navs[route.nav];
        let pages = self.routing.queues.limits.memory_bytes / FlowPages::page_bytes(nav.grid.moves) as u64;
        let share = pages.saturating_mul(route.walkers.into()) / self.routing.goals.walker_count.max(1) as u64;
        route.window(nav, usize::try_from(share).unwrap_or(usize::MAX))
    }

    fn upkeep(&mut self, nav: NavId) -> &mut AtlasUpkeep {
        let atlases = &mut self.routing.atlases;
        atlases.resize_with(atlases.len().max(nav.index() + 1), AtlasUpkeep::default);
        &mut atlases[nav.index()]
    }
}
