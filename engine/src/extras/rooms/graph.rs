//! The rooms, exits and zones themselves, with nothing derived from them.

use rustc_hash::FxHashSet;

use super::error::{BadArgument, Result};
use super::exit::{Exit, Hop};
use super::ids::{ExitId, RoomId, ZoneId};
use super::limits::MAX_ZONE_ROOMS;

/// Which rooms to mark or unmark as navigable. Rooms added later are not affected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// One room.
    Room(RoomId),
    /// Every room of a zone.
    Zone(ZoneId),
    /// A root, and every room that exits with a known destination lead to from there, locked or not.
    ReachableFrom(RoomId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Room {
    pub zone: Option<ZoneId>,
    pub navigable: bool,
    /// The room's place among its zone's navigable rooms, while it is one.
    pub rank: u16,
    /// Oldest first. Tables name an exit by its slot in this list.
    pub exits: Vec<ExitId>,
    pub entrances: Vec<ExitId>,
}

/// Both lists are sorted, so that a table does not depend on the order in which rooms were marked.
#[derive(Clone, Debug, Default)]
struct ZoneMembers {
    all: Vec<RoomId>,
    navigable: Vec<RoomId>,
}

/// The `check` methods validate what a game passes in. All others expect ids that have been checked.
#[derive(Clone, Debug, Default)]
pub(super) struct RoomGraph {
    rooms: Vec<Option<Room>>,
    exits: Vec<Option<Exit>>,
    zones: Vec<ZoneMembers>,
    revision: u64,
}

impl RoomGraph {
    pub fn check_room(&self, id: RoomId) -> Result<&Room, BadArgument> {
        self.rooms.get(id.0 as usize).and_then(Option::as_ref).ok_or(BadArgument::UnknownRoom(id))
    }

    pub fn check_exit(&self, id: ExitId) -> Result<Exit, BadArgument> {
        self.exits.get(id.0 as usize).copied().flatten().ok_or(BadArgument::UnknownExit(id))
    }

    pub fn check_zone(&self, id: ZoneId) -> Result<(), BadArgument> {
        self.zones.get(id.0 as usize).map(drop).ok_or(BadArgument::UnknownZone(id))
    }

    pub fn check_space_in(&self, zone: Option<ZoneId>) -> Result<(), BadArgument> {
        let Some(zone) = zone else { return Ok(()) };
        self.check_zone(zone)?;
        if self.zones[zone.0 as usize].all.len() < MAX_ZONE_ROOMS { Ok(()) } else { Err(BadArgument::ZoneFull(zone)) }
    }

    pub fn check_description(&self, exit: Exit) -> Result<(), BadArgument> {
        self.check_room(exit.from)?;
        exit.destination.room().map(|room| self.check_room(room)).transpose()?;
        if exit.cost == 0 { Err(BadArgument::ZeroCost) } else { Ok(()) }
    }

    /// The rooms of `scope`, in order.
    pub fn check_scope(&self, scope: Scope) -> Result<Vec<RoomId>, BadArgument> {
        match scope {
            Scope::Room(room) => self.check_room(room).map(|_| vec![room]),
            Scope::Zone(zone) => self.check_zone(zone).map(|()| self.zones[zone.0 as usize].all.clone()),
            Scope::ReachableFrom(root) => self.check_room(root).map(|_| self.reachable_from(root)),
        }
    }

    /// Counts edits, so that whatever depends on several zones can tell that it is out of date.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// One more than the highest room id.
    pub fn room_id_count(&self) -> usize {
        self.rooms.len()
    }

    pub fn room(&self, id: RoomId) -> &Room {
        self.rooms[id.0 as usize].as_ref().expect("the room was checked")
    }

    pub fn exit(&self, id: ExitId) -> &Exit {
        self.exits[id.0 as usize].as_ref().expect("the exit was checked")
    }

    /// The navigable rooms of `zone`, by rank.
    pub fn ranked(&self, zone: ZoneId) -> &[RoomId] {
        &self.zones[zone.0 as usize].navigable
    }

    /// The exits out of the navigable rooms of `zone`.
    pub fn exits_of(&self, zone: ZoneId) -> impl Iterator<Item = ExitId> {
        self.ranked(zone).iter().flat_map(|&room| &self.room(room).exits).copied()
    }

    /// The hop through an exit, if it is known to lead to a navigable room.
    pub fn hop(&self, id: ExitId) -> Option<Hop> {
        let exit = self.exit(id);
        let to = exit.destination.room().filter(|&to| self.room(to).navigable)?;
        Some(Hop { exit: id, to, cost: exit.cost })
    }

    /// The zone whose table covers the way between two rooms, if there is one.
    pub fn common_zone(&self, a: RoomId, b: RoomId) -> Option<ZoneId> {
        let (a, b) = (self.room(a), self.room(b));
        a.zone.filter(|_| a.zone == b.zone && a.navigable && b.navigable)
    }

    /// Whether the exit joins two navigable rooms of one zone.
    pub fn is_inner(&self, exit: &Exit) -> bool {
        exit.destination.room().is_some_and(|to| self.common_zone(exit.from, to).is_some())
    }

    pub fn add_zone(&mut self) -> ZoneId {
        ZoneId(append(&mut self.zones, ZoneMembers::default()))
    }

    pub fn add_room(&mut self, zone: Option<ZoneId>) -> RoomId {
        let id = RoomId(append(&mut self.rooms, Some(Room::default())));
        self.set_zone(id, zone);
        id
    }

    /// Removes a room that has neither exits nor entrances.
    pub fn remove_room(&mut self, id: RoomId) {
        self.set_zone(id, None);
        self.rooms[id.0 as usize] = None;
    }

    pub fn set_zone(&mut self, id: RoomId, zone: Option<ZoneId>) {
        let navigable = self.room(id).navigable;
        self.set_navigable(id, false);
        if let Some(old) = std::mem::replace(&mut self.room_mut(id).zone, zone) {
            set_membership(&mut self.zones[old.0 as usize].all, id, false);
        }
        if let Some(new) = zone {
            set_membership(&mut self.zones[new.0 as usize].all, id, true);
        }
        self.set_navigable(id, navigable);
    }

    pub fn set_navigable(&mut self, id: RoomId, navigable: bool) {
        let room = self.room_mut(id);
        let changed = std::mem::replace(&mut room.navigable, navigable) != navigable;
        let Some(zone) = room.zone.filter(|_| changed) else { return };
        let first_moved = set_membership(&mut self.zones[zone.0 as usize].navigable, id, navigable);
        for rank in first_moved..self.ranked(zone).len() {
            self.room_mut(self.ranked(zone)[rank]).rank = rank as u16;
        }
    }

    pub fn add_exit(&mut self, exit: Exit) -> ExitId {
        let id = ExitId(append(&mut self.exits, None));
        self.room_mut(exit.from).exits.push(id);
        self.store_exit(id, Some(exit));
        id
    }

    /// Changes anything but the exit's source.
    pub fn replace_exit(&mut self, id: ExitId, exit: Exit) {
        self.store_exit(id, Some(exit));
    }

    pub fn remove_exit(&mut self, id: ExitId) {
        self.room_mut(self.exit(id).from).exits.retain(|&other| other != id);
        self.store_exit(id, None);
    }

    fn store_exit(&mut self, id: ExitId, exit: Option<Exit>) {
        self.revision += 1;
        let old = std::mem::replace(&mut self.exits[id.0 as usize], exit);
        if let Some(to) = old.and_then(|exit| exit.destination.room()) {
            set_membership(&mut self.room_mut(to).entrances, id, false);
        }
        if let Some(to) = exit.and_then(|exit| exit.destination.room()) {
            set_membership(&mut self.room_mut(to).entrances, id, true);
        }
    }

    fn room_mut(&mut self, id: RoomId) -> &mut Room {
        self.revision += 1;
        self.rooms[id.0 as usize].as_mut().expect("the room was checked")
    }

    fn reachable_from(&self, root: RoomId) -> Vec<RoomId> {
        let (mut found, mut seen, mut next) = (vec![root], FxHashSet::from_iter([root]), 0);
        while let Some(&room) = found.get(next) {
            let neighbours = self.room(room).exits.iter().filter_map(|&exit| self.exit(exit).destination.room());
            found.extend(neighbours.filter(|&neighbour| seen.insert(neighbour)));
            next += 1;
        }
        found.sort_unstable();
        found
    }
}

fn append<T>(list: &mut Vec<T>, item: T) -> u32 {
    let index = u32::try_from(list.len()).expect("ids are 32 bits wide");
    list.push(item);
    index
}

/// Puts `item` into a sorted list or takes it out, and returns its place.
fn set_membership<T: Ord>(sorted: &mut Vec<T>, item: T, member: bool) -> usize {
    let place = sorted.partition_point(|other| *other < item);
    if member {
        sorted.insert(place, item);
    } else {
        assert!(sorted.remove(place) == item, "only a member can leave");
    }
    place
}
