//! The router: its edits, its ticks, and the way to its answers.

use rustc_hash::FxHashMap;

use super::actor::{ActorCache, AskingActor};
use super::error::{BadArgument, BadTable, Result};
use super::exit::{Destination, Exit, Lock};
use super::graph::{RoomGraph, Scope};
use super::ids::{ActorId, ExitId, RoomId, ZoneId};
use super::limits::MAX_ROOM_EXITS;
use super::patch::NewEdge;
use super::rebuild::{Rebuild, Rebuilt};
use super::route_cache::RouteCache;
use super::routes::Routes;
use super::search::SearchLabel;
use super::settings::Settings;
use super::stored;
use super::zone::{Zone, ZoneChange, ZoneReport};
use super::zone_graph::ZoneGraph;
use crate::base::search::Search;

/// A directed, weighted graph of rooms and exits that answers "which way?". See the [module](super) for an example.
///
/// Queries see every edit at once. A call with an unknown id, or past a limit, returns
/// [`RoomError::InvalidArgument`](super::RoomError::InvalidArgument) and changes nothing.
#[derive(Clone, Debug, Default)]
#[doc(alias("waypoint graph", "routing table"))]
pub struct Router {
    graph: RoomGraph,
    zones: Vec<Zone>,
    search: Search<SearchLabel>,
    route_cache: RouteCache,
    actor_caches: FxHashMap<ActorId, ActorCache>,
    settings: Settings,
    tick: u64,
}

/// Queries and time.
impl Router {
    /// An empty router.
    pub fn new() -> Router {
        Router::default()
    }

    /// An empty router with other limits on routing for actors.
    pub fn with_settings(settings: Settings) -> Router {
        Router { settings, ..Router::default() }
    }

    /// Unconditional routes, which ignore locks.
    pub fn routes(&mut self) -> Routes<'_> {
        let Router { graph, zones, search, route_cache, tick, .. } = self;
        Routes { graph, zones, search, unconditional_cache: route_cache, actor: None, tick: *tick }
    }

    /// Routes through the locks that an actor can pass.
    ///
    /// `may_pass` says whether the actor may take an exit now. It is asked about locked exits, and about the first
    /// exit of every answer, **locked or not**. If it refuses that one, the query fails with
    /// [`RoomError::ExitImpassable`](super::RoomError::ExitImpassable) and does not try again.
    ///
    /// Verdicts on static locks are kept until such a failure, [`Router::forget_actor`] or
    /// [`Settings::class_lifetime_ticks`]. Verdicts on dynamic locks are never kept.
    ///
    /// ```
    /// use throng::rooms::{ActorId, Exit, Lock, Router, Scope};
    ///
    /// let mut router = Router::new();
    /// let [hall, vault] = [router.add_room(None)?, router.add_room(None)?];
    /// let door = router.add_exit(Exit::new(hall, vault).with_lock(Lock::Static))?;
    /// let tunnel = router.add_exit(Exit::new(hall, vault).with_cost(50))?;
    /// router.mark_navigable(Scope::ReachableFrom(hall))?;
    ///
    /// let thief = ActorId::new(7);
    /// assert_eq!(router.routes_for(thief, &mut |exit| exit != door).path(hall, vault)?[0].exit, tunnel);
    /// assert_eq!(router.routes().path(hall, vault)?[0].exit, door);
    /// # Ok::<(), throng::rooms::RoomError>(())
    /// ```
    pub fn routes_for<'a>(&'a mut self, actor: ActorId, may_pass: &'a mut dyn FnMut(ExitId) -> bool) -> Routes<'a> {
        let Router { settings, tick, .. } = *self;
        let Router { graph, zones, search, route_cache, actor_caches, .. } = self;
        let expiry_tick = tick.saturating_add(settings.class_lifetime_ticks);
        let cache = actor_caches.entry(actor).or_insert_with(|| ActorCache::new(expiry_tick));
        let actor = Some(AskingActor { may_pass, cache, settings, tick });
        Routes { graph, zones, search, unconditional_cache: route_cache, actor, tick }
    }

    /// Drops the cached verdicts on an actor whose keys have changed. Its rate limit stands.
    pub fn forget_actor(&mut self, actor: ActorId) {
        if let Some(cache) = self.actor_caches.get_mut(&actor) {
            cache.forget_verdicts();
        }
    }

    /// Lets time pass, for walkers, class tables and rate limits. The router knows no other clock.
    pub fn advance(&mut self, ticks: u64) {
        self.tick = self.tick.saturating_add(ticks);
        self.zones.iter_mut().for_each(|zone| zone.expire_classes(self.tick));
        self.actor_caches.retain(|_, cache| cache.survives(self.tick));
    }

    /// How many ticks have passed.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The state of a zone and its tables.
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn zone_report(&self, zone: ZoneId) -> Result<ZoneReport> {
        self.graph.check_zone(zone)?;
        Ok(self.zones[zone.0 as usize].report(&self.graph))
    }
}

/// Rooms and zones.
impl Router {
    /// Adds an empty zone. A table takes a search from each room to build, so a few thousand rooms are plenty.
    pub fn add_zone(&mut self) -> ZoneId {
        let id = self.graph.add_zone();
        self.zones.push(Zone::new(id));
        id
    }

    /// Adds a room to a zone, or to `None`. It takes no part in routes until it is marked navigable.
    ///
    /// # Errors
    /// If the zone does not exist, or is full.
    pub fn add_room(&mut self, zone: impl Into<Option<ZoneId>>) -> Result<RoomId> {
        let zone = zone.into();
        self.graph.check_space_in(zone)?;
        Ok(self.graph.add_room(zone))
    }

    /// Removes a room, its exits, and the exits that always lead to it. Those that usually did become variable.
    ///
    /// # Errors
    /// If the room does not exist.
    pub fn remove_room(&mut self, room: RoomId) -> Result<()> {
        for exit in self.graph.check_room(room)?.exits.clone() {
            self.remove_exit(exit)?;
        }
        for exit in self.graph.room(room).entrances.clone() {
            match self.graph.exit(exit).destination {
                Destination::Usually(_) => self.set_destination(exit, Destination::Variable)?,
                _ => self.remove_exit(exit)?,
            }
        }
        self.note_membership(room);
        self.graph.remove_room(room);
        Ok(())
    }

    /// Moves a room to another zone, or to `None`.
    ///
    /// # Errors
    /// If the room or the zone does not exist, or the zone is full.
    pub fn set_zone(&mut self, room: RoomId, zone: impl Into<Option<ZoneId>>) -> Result<()> {
        let zone = zone.into();
        if self.zone_of(room)? != zone {
            self.graph.check_space_in(zone)?;
            self.note_membership(room);
            self.graph.set_zone(room, zone);
            self.note_membership(room);
        }
        Ok(())
    }

    /// The zone of a room.
    ///
    /// # Errors
    /// If the room does not exist.
    pub fn zone_of(&self, room: RoomId) -> Result<Option<ZoneId>> {
        Ok(self.graph.check_room(room)?.zone)
    }

    /// Lets rooms take part in routes, and returns how many did not before.
    ///
    /// # Errors
    /// If the scope names a room or a zone that does not exist.
    pub fn mark_navigable(&mut self, scope: Scope) -> Result<usize> {
        let mut rooms = self.graph.check_scope(scope)?;
        rooms.retain(|&room| !self.graph.room(room).navigable);
        rooms.iter().for_each(|&room| self.flip_navigable(room));
        Ok(rooms.len())
    }

    /// Takes rooms out of routes, and returns how many took part before.
    ///
    /// # Errors
    /// If the scope names a room or a zone that does not exist.
    pub fn unmark_navigable(&mut self, scope: Scope) -> Result<usize> {
        let mut rooms = self.graph.check_scope(scope)?;
        rooms.retain(|&room| self.graph.room(room).navigable);
        // From the back, so that fewer ranks shift.
        rooms.iter().rev().for_each(|&room| self.flip_navigable(room));
        Ok(rooms.len())
    }

    /// Whether a room takes part in routes.
    ///
    /// # Errors
    /// If the room does not exist.
    pub fn is_navigable(&self, room: RoomId) -> Result<bool> {
        Ok(self.graph.check_room(room)?.navigable)
    }

    fn flip_navigable(&mut self, room: RoomId) {
        self.graph.set_navigable(room, !self.graph.room(room).navigable);
        self.note(room, ZoneChange::Table);
    }

    /// Tells a room's zone that the room is joining or leaving it.
    fn note_membership(&mut self, room: RoomId) {
        self.note(room, if self.graph.room(room).navigable { ZoneChange::Table } else { ZoneChange::PortalsOrLocks });
    }

    fn note(&mut self, room: RoomId, change: ZoneChange) {
        if let Some(zone) = self.graph.room(room).zone {
            self.zones[zone.0 as usize].note(change);
        }
    }
}

/// Exits. Each belongs to the zone of the room that it leaves.
impl Router {
    /// Adds an exit. If the zone's table is current, it is updated in place.
    ///
    /// # Errors
    /// If a room does not exist, the cost is 0, or the room that it leaves has 65,000 exits.
    pub fn add_exit(&mut self, exit: Exit) -> Result<ExitId> {
        self.graph.check_description(exit)?;
        let source = self.graph.room(exit.from);
        if source.exits.len() >= MAX_ROOM_EXITS {
            return Err(BadArgument::TooManyExits(exit.from).into());
        }
        if let Some(to) = exit.destination.room()
            && let Some(zone) = self.graph.common_zone(exit.from, to)
        {
            let (slot, to) = (source.exits.len() as u16, self.graph.room(to).rank);
            self.zones[zone.0 as usize]
                .prepare_for(&self.graph, NewEdge { from: source.rank, slot, to, cost: exit.cost });
        }
        self.note(exit.from, ZoneChange::PortalsOrLocks);
        Ok(self.graph.add_exit(exit))
    }

    /// Removes an exit.
    ///
    /// # Errors
    /// If the exit does not exist.
    pub fn remove_exit(&mut self, exit: ExitId) -> Result<()> {
        let from = self.graph.check_exit(exit)?.from;
        // The table names exits by slot, so it is also wrong if this removal moves an inner exit to another slot.
        let mut shifted = self.graph.room(from).exits.iter().skip_while(|&&other| other != exit);
        let touches_table = shifted.any(|&other| self.graph.is_inner(self.graph.exit(other)));
        self.note(from, if touches_table { ZoneChange::Table } else { ZoneChange::PortalsOrLocks });
        self.graph.remove_exit(exit);
        Ok(())
    }

    /// Changes what an exit costs, which must be at least 1.
    ///
    /// # Errors
    /// If the exit does not exist, or the cost is 0.
    pub fn set_cost(&mut self, exit: ExitId, cost: u32) -> Result<()> {
        self.replace_exit(exit, self.exit(exit)?.with_cost(cost))
    }

    /// Changes an exit's lock. The zone keeps its unconditional table.
    ///
    /// # Errors
    /// If the exit does not exist.
    pub fn set_lock(&mut self, exit: ExitId, lock: Lock) -> Result<()> {
        self.replace_exit(exit, self.exit(exit)?.with_lock(lock))
    }

    /// Changes where an exit leads.
    ///
    /// # Errors
    /// If the exit or the room does not exist.
    pub fn set_destination(&mut self, exit: ExitId, destination: impl Into<Destination>) -> Result<()> {
        self.replace_exit(exit, Exit { destination: destination.into(), ..self.exit(exit)? })
    }

    /// An exit as it is now.
    ///
    /// # Errors
    /// If the exit does not exist.
    pub fn exit(&self, exit: ExitId) -> Result<Exit> {
        Ok(self.graph.check_exit(exit)?)
    }

    /// The exits out of a room, oldest first.
    ///
    /// # Errors
    /// If the room does not exist.
    pub fn exits(&self, room: RoomId) -> Result<&[ExitId]> {
        Ok(&self.graph.check_room(room)?.exits)
    }

    fn replace_exit(&mut self, id: ExitId, new: Exit) -> Result<()> {
        self.graph.check_description(new)?;
        let old = *self.graph.exit(id);
        if new != old {
            let as_in_table = |exit: Exit| self.graph.is_inner(&exit).then_some((exit.destination.room(), exit.cost));
            let change =
                if as_in_table(old) == as_in_table(new) { ZoneChange::PortalsOrLocks } else { ZoneChange::Table };
            self.note(new.from, change);
            self.graph.replace_exit(id, new);
        }
        Ok(())
    }
}

/// Rebuilds. None is ever required: queries build what they need.
impl Router {
    /// Builds a zone's table now, whatever its state, and drops its class tables. This ends any wait for a [`Rebuild`].
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn rebuild(&mut self, zone: ZoneId) -> Result<()> {
        self.graph.check_zone(zone)?;
        self.zones[zone.0 as usize].rebuild(&self.graph);
        Ok(())
    }

    /// Copies out what is needed to build a zone's table elsewhere.
    ///
    /// If the table is stale, queries build none for this zone until [`Router::finish_rebuild`] succeeds. Between two
    /// of its rooms they give the old table's route if all of it can still be walked, though a cheaper one may have
    /// opened. Otherwise they search the zone room by room.
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn start_rebuild(&mut self, zone: ZoneId) -> Result<Rebuild> {
        self.graph.check_zone(zone)?;
        self.zones[zone.0 as usize].await_rebuild();
        Ok(Rebuild { zone, zone_graph: ZoneGraph::whole(&self.graph, zone) })
    }

    /// Puts a rebuilt table to use.
    ///
    /// # Errors
    /// [`BadTable::OtherGraph`] if an edit has made it wrong since it was started. The zone goes on
    /// waiting: start another, or call [`Router::rebuild`].
    pub fn finish_rebuild(&mut self, rebuilt: Rebuilt) -> Result<()> {
        let Rebuilt { request: Rebuild { zone, zone_graph }, table } = rebuilt;
        self.graph.check_zone(zone)?;
        // Comparing generations would not do: that cannot tell this router from a clone that was edited differently.
        if zone_graph != ZoneGraph::whole(&self.graph, zone) {
            return Err(BadTable::OtherGraph.into());
        }
        self.zones[zone.0 as usize].install(table);
        Ok(())
    }
}

/// Warm starts.
impl Router {
    /// A zone's unconditional table as bytes, built first if it is not current. The graph itself is the game's to save.
    ///
    /// ```
    /// # let mut router = throng::rooms::Router::new();
    /// # let zone = router.add_zone();
    /// # let mut restarted = router.clone();
    /// let bytes = router.save_table(zone)?;
    /// // After the game has added the same rooms and exits again:
    /// restarted.load_table(zone, &bytes)?;
    /// # Ok::<(), throng::rooms::RoomError>(())
    /// ```
    ///
    /// # Errors
    /// If the zone does not exist.
    pub fn save_table(&mut self, zone: ZoneId) -> Result<Vec<u8>> {
        self.graph.check_zone(zone)?;
        let table = &self.zones[zone.0 as usize].current_table(&self.graph).table;
        Ok(stored::encode(table, &ZoneGraph::whole(&self.graph, zone)))
    }

    /// Gives a zone a table from [`Router::save_table`], which spares it a build.
    ///
    /// Ids may differ from those at the time of saving, if the zone's navigable rooms and each one's exits were added
    /// in the same order.
    ///
    /// # Errors
    /// If the zone does not exist. Anything wrong with the bytes is a [`BadTable`], and ignoring it is safe.
    pub fn load_table(&mut self, zone: ZoneId, bytes: &[u8]) -> Result<()> {
        self.graph.check_zone(zone)?;
        let table = stored::decode(bytes, &ZoneGraph::whole(&self.graph, zone))?;
        self.zones[zone.0 as usize].install(table);
        Ok(())
    }
}
