//! The router equals Dijkstra on random directed graphs, whatever has been done to them.

use std::collections::BTreeMap;
use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use throng::rooms::*;

use crate::model::{Model, target};
use crate::scenes::report;

const ACTOR_COUNT: u64 = 4;

/// A router and its twin, edited alike.
struct World {
    seed: u64,
    rng: TestRng,
    router: Router,
    model: Model,
    zones: Vec<ZoneId>,
    rooms: BTreeMap<RoomId, Option<ZoneId>>,
    rebuilds: Vec<Rebuild>,
    max_cost: u32,
    /// Changes the verdicts of dynamic locks, without a word to the router.
    mood: u64,
}

impl World {
    fn new(seed: u64, zone_count: usize) -> World {
        let mut rng = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed.to_le_bytes(); 4].concat());
        let settings = Settings::default().classes_per_zone(rng.random_range(0..5)).class_lifetime_ticks(5);
        let mut router = Router::with_settings(settings.search_interval_ticks(0));
        let zones = (0..zone_count).map(|_| router.add_zone()).collect();
        // Equal costs make ties, and the highest would overflow 32 bits.
        let max_cost = [1, 3, 20, u32::MAX][seed as usize % 4];
        let (model, rooms, rebuilds) = (Model::default(), BTreeMap::new(), Vec::new());
        World { seed, rng, router, model, zones, rooms, rebuilds, max_cost, mood: 0 }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.random_ratio(1, count)
    }

    fn pick<T>(&mut self, items: Vec<T>) -> Option<T> {
        let index = self.rng.random_range(0..items.len().max(1));
        items.into_iter().nth(index)
    }

    fn room(&mut self) -> RoomId {
        self.pick(self.rooms.keys().copied().collect()).unwrap()
    }

    fn zone(&mut self) -> Option<ZoneId> {
        self.pick(self.zones.clone()).filter(|_| !self.one_in(8))
    }

    fn cost(&mut self) -> u32 {
        self.rng.random_range(1..=self.max_cost)
    }

    fn lock(&mut self) -> Lock {
        *[Lock::Static, Lock::Static, Lock::Dynamic].get(self.rng.random_range(0..12)).unwrap_or(&Lock::Open)
    }

    /// Mostly in the zone of `from`, or tables would seldom answer alone.
    fn destination(&mut self, from: RoomId) -> Destination {
        let near = self.rooms.keys().copied().filter(|room| self.rooms[room] == self.rooms[&from]).collect();
        let room = if self.one_in(5) { self.room() } else { self.pick(near).unwrap() };
        *[Destination::Variable, Destination::Usually(room)].get(self.rng.random_range(0..16)).unwrap_or(&room.into())
    }

    fn add_room(&mut self, zone: Option<ZoneId>) {
        let room = self.router.add_room(zone).unwrap();
        self.rooms.insert(room, zone);
        self.router.mark_navigable(Scope::Room(room)).unwrap();
        self.model.navigable.insert(room);
    }

    fn add_exit_from(&mut self, from: RoomId) {
        let exit = Exit::new(from, self.destination(from)).with_cost(self.cost()).with_lock(self.lock());
        self.model.exits.insert(self.router.add_exit(exit).unwrap(), exit);
    }

    fn add_exit(&mut self) {
        let from = self.room();
        self.add_exit_from(from);
    }

    fn populate(&mut self, room_counts: Range<usize>) {
        for _ in 0..self.rng.random_range(room_counts) {
            let zone = self.zone();
            self.add_room(zone);
        }
        (0..self.rooms.len() * self.rng.random_range(2..8) / 2).for_each(|_| self.add_exit());
    }

    fn remove_room(&mut self, room: RoomId) {
        self.router.remove_room(room).unwrap();
        self.rooms.remove(&room);
        self.model.navigable.remove(&room);
        self.model.exits.retain(|_, exit| exit.source() != room && exit.destination() != room.into());
        for exit in self.model.exits.values_mut().filter(|exit| target(exit) == Some(room)) {
            *exit = redirected(*exit, Destination::Variable);
        }
    }

    fn edit_marks(&mut self, room: RoomId) {
        let (scope, rooms): (_, Vec<_>) = match (self.rng.random_range(0..4), self.rooms[&room]) {
            (0, _) => (Scope::ReachableFrom(room), self.model.reachable_from(room).into_iter().collect()),
            (1, Some(z)) => (Scope::Zone(z), self.rooms.keys().copied().filter(|r| self.rooms[r] == Some(z)).collect()),
            _ => (Scope::Room(room), vec![room]),
        };
        if self.one_in(if rooms.len() > 1 { 10 } else { 2 }) {
            let changed = rooms.iter().filter(|room| self.model.navigable.remove(room)).count();
            assert_eq!(self.router.unmark_navigable(scope), Ok(changed));
        } else {
            let changed = rooms.iter().filter(|&&room| self.model.navigable.insert(room)).count();
            assert_eq!(self.router.mark_navigable(scope), Ok(changed));
        }
    }

    fn edit_exit(&mut self) {
        let Some((id, old)) = self.pick(self.model.exits.clone().into_iter().collect()) else { return };
        let (cost, lock, destination) = (self.cost(), self.lock(), self.destination(old.source()));
        let (outcome, new) = match self.rng.random_range(0..4) {
            0 => (self.router.set_cost(id, cost), Some(old.with_cost(cost))),
            1 => (self.router.set_lock(id, lock), Some(old.with_lock(lock))),
            2 => (self.router.set_destination(id, destination), Some(redirected(old, destination))),
            _ => (self.router.remove_exit(id), None),
        };
        outcome.unwrap();
        self.model.exits.remove(&id);
        self.model.exits.extend(new.map(|exit| (id, exit)));
    }

    fn edit(&mut self) {
        let (room, zone) = (self.room(), self.zone());
        match self.rng.random_range(0..14) {
            0 => self.add_room(zone),
            1 if self.rooms.len() > 2 => self.remove_room(room),
            2 => {
                self.router.set_zone(room, zone).unwrap();
                self.rooms.insert(room, zone);
            }
            3 | 4 => self.edit_marks(room),
            5..9 => self.edit_exit(),
            9 => self.router.advance(3),
            _ => self.add_exit(),
        }
    }

    fn juggle_tables(&mut self) {
        let Some(zone) = self.zone() else { return };
        match self.rng.random_range(0..6) {
            0..3 => self.rebuilds.push(self.router.start_rebuild(zone).unwrap()),
            3 => {
                let bytes = self.router.clone().save_table(zone).unwrap();
                self.router.load_table(zone, &bytes).unwrap();
            }
            _ => {
                let outcome = self.rebuilds.pop().map(|rebuild| self.router.finish_rebuild(rebuild.run()));
                assert!(matches!(outcome, None | Some(Ok(()) | Err(RoomError::TableRefused(BadTable::OtherGraph)))));
            }
        }
    }

    /// Compares all the routes out of some rooms, unconditionally and for an actor.
    fn check(&mut self, source_count: usize) {
        for _ in 0..source_count {
            self.mood = self.rng.random();
            let (from, actor) = (self.room(), self.rng.random_range(0..ACTOR_COUNT));
            self.check_routes_from(from, None);
            self.check_routes_from(from, Some(actor));
        }
    }

    fn check_routes_from(&mut self, from: RoomId, actor: Option<u64>) {
        let World { router, model, rooms, mood, seed, .. } = self;
        let usable = |exit: ExitId| match (actor, model.exits[&exit].lock()) {
            (Some(actor), Lock::Static) => (u64::from(exit.get()) + 5) >> actor & 1 == 1,
            (Some(actor), Lock::Dynamic) => *mood >> (u64::from(exit.get()) % 60 + actor) & 1 == 1,
            _ => true,
        };
        let costs = model.costs_from(from, usable);
        for (&to, &zone) in rooms.iter() {
            let context = format!("seed {seed}, {from} to {to}, actor {actor:?}");
            let may_be_old = zone.is_some_and(|zone| report(router, zone).table == TableState::Rebuilding);
            let mut may_pass = usable;
            let mut routes = match actor {
                Some(actor) => router.routes_for(ActorId::new(actor), &mut may_pass),
                None => router.routes(),
            };
            let Some(&best) = costs.get(&to) else {
                let unmarked = [from, to].into_iter().find(|room| !model.navigable.contains(room));
                let error = routes.next_hop(from, to).expect_err(&context);
                match error {
                    RoomError::NoRoute { from: a, to: b, .. } => {
                        assert_eq!((unmarked, a, b), (None, from, to), "{context}")
                    }
                    _ => assert_eq!(unmarked.map(RoomError::NotNavigable), Some(error), "{context}"),
                }
                assert_eq!(routes.path(from, to), Err(error), "{context}");
                continue;
            };
            let path = routes.path(from, to).expect(&context);
            assert_eq!(routes.hop_count(from, to), Ok(path.len()), "{context}");
            let mut hop_by_hop: Vec<Hop> = Vec::new();
            while let Some(hop) = routes.next_hop(hop_by_hop.last().map_or(from, |hop| hop.to), to).expect(&context) {
                hop_by_hop.push(hop);
                assert!(hop_by_hop.len() <= 2 * rooms.len(), "going in circles: {context}");
            }
            for way in [path, hop_by_hop] {
                let cost = model.walk(from, to, &way, usable);
                assert!(cost == best || may_be_old, "{cost} instead of {best}: {context}");
            }
        }
    }
}

fn redirected(exit: Exit, destination: Destination) -> Exit {
    Exit::new(exit.source(), destination).with_cost(exit.cost()).with_lock(exit.lock())
}

#[test]
fn fresh_graphs_with_any_number_of_zones() {
    for seed in 0..200 {
        let mut world = World::new(seed, seed as usize % 5);
        world.populate(2..50);
        world.check(10);
    }
}

#[test]
fn after_any_sequence_of_edits() {
    for seed in 0..150 {
        let mut world = World::new(seed, 1 + seed as usize % 3);
        world.populate(3..20);
        for _ in 0..50 {
            world.edit();
            world.check(3);
        }
    }
}

#[test]
fn amid_background_rebuilds_and_warm_starts() {
    for seed in 0..100 {
        let mut world = World::new(seed, 1 + seed as usize % 3);
        world.populate(3..20);
        for _ in 0..40 {
            world.edit();
            world.juggle_tables();
            world.check(2);
        }
    }
}

#[test]
fn a_table_grown_exit_by_exit_is_never_rebuilt() {
    for seed in 0..40 {
        let mut world = World::new(seed, 1);
        let zone = world.zones[0];
        (0..20).for_each(|_| world.add_room(Some(zone)));
        world.router.rebuild(zone).unwrap();
        for _ in 0..60 {
            world.add_exit();
            (0..20).for_each(|room| world.check_routes_from(RoomId::new(room), None));
        }
        assert_eq!(report(&world.router, zone).tables_built, 1);
    }
}

#[test]
fn hubs_with_hundreds_of_exits() {
    for seed in 0..4 {
        let mut world = World::new(seed, 1);
        let hub = RoomId::new(0);
        (0..300).for_each(|_| world.add_room(Some(world.zones[0])));
        for _ in 0..2 {
            (0..200).for_each(|_| world.add_exit_from(hub));
            (0..200).for_each(|_| world.add_exit());
            world.check_routes_from(hub, None);
            world.check(2);
        }
    }
}
