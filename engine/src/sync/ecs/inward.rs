//! Turns the game's changes to components into commands. Their order decides results, so it never depends on the order
//! in which the host is read.

use std::hash::Hash;
use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::links::EntityLinks;
use super::{Components, Host};
use crate::{Agent, AgentId, Destination, Error, Order, Placement, Simulation, Status};

const HAS_AGENT: Error = Error::Invalid { what: "an entity that asks for an agent", expected: "without one" };
const HAS_ENTITY: Error = Error::Invalid { what: "an agent that is adopted", expected: "without an entity" };

/// The entities that wait for an agent.
#[derive(Debug)]
pub(super) struct SpawnRequests<E> {
    pub by_entity: FxHashMap<E, SpawnRequest>,
    /// How many have ever been read.
    count: u64,
}

impl<E> SpawnRequests<E> {
    pub fn new() -> SpawnRequests<E> {
        SpawnRequests { by_entity: FxHashMap::default(), count: 0 }
    }
}

#[derive(Debug)]
pub(super) struct SpawnRequest {
    rank: u64,
    agent: Agent,
    wanted: WantedState,
    /// Its place in the order of reading, which breaks ties between requests that are equal in all else.
    number: u64,
    /// The entity has given up another agent for this one, and still has the components of that one.
    replaces_agent: bool,
}

/// What an entity asks of the agent that it gets. The order of the fields is that of spawning, and so decides results.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct WantedState {
    goal: Option<Destination>,
    is_parked: bool,
}

/// Changes of links that a read has found. They wait for its end, when they can be sorted and the host can be written.
struct LinkChanges<E> {
    /// Entities that have given up their agent.
    released: Vec<(AgentId, E)>,
    /// Entities without an agent that name one.
    adopters: Vec<(AgentId, E, WantedState)>,
    /// Entities that have an agent, and ask for another.
    already_linked: Vec<(AgentId, E)>,
}

/// The direction from the game to the simulation, for the time of one call.
pub(super) struct Inward<'a, E> {
    pub links: &'a mut EntityLinks<E>,
    pub requests: &'a mut SpawnRequests<E>,
    pub refusals: &'a mut Vec<(E, Error)>,
}

impl<E: Copy + Eq + Hash> Inward<'_, E> {
    /// Gives a command for each change that has been read.
    pub fn give_commands(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        for agent in take(&mut self.links.despawns) {
            // The game may have despawned it as well.
            sim.despawn(agent).ok();
        }
        self.park_and_place(sim);
        self.spawn_requested(sim, host);
        // New entities may ask to be parked.
        self.park_and_place(sim);
        self.give_orders(sim);
    }

    /// Notes the game's changes, and says whether an entity has adopted an agent.
    pub fn read(&mut self, sim: &Simulation, is_new_world: bool, host: &mut impl Host<Entity = E>) -> bool {
        let mut changes = LinkChanges { released: Vec::new(), adopters: Vec::new(), already_linked: Vec::new() };
        host.read(|entity, components| {
            if let Some(named) = components.link.filter(|_| is_new_world) {
                self.links.distrust(entity, named);
            }
            self.read_entity(entity, components, &mut changes);
        });
        let LinkChanges { mut released, mut adopters, mut already_linked } = changes;

        released.sort_unstable_by_key(|&(agent, _)| agent);
        for (_, entity) in released {
            match self.requests.by_entity.get_mut(&entity) {
                Some(request) => request.replaces_agent = true,
                None => host.unlink(entity),
            }
        }

        already_linked.sort_unstable_by_key(|&(agent, _)| agent);
        already_linked.dedup();
        for (agent, entity) in already_linked {
            self.refusals.push((entity, HAS_AGENT));
            host.link(entity, agent);
        }

        // Among entities that name one agent, their components decide, so that the order of reading cannot reach the
        // state.
        adopters.sort_by(|a, b| (a.0, &a.2).cmp(&(b.0, &b.2)));
        // An entity may have been read twice, and must be refused once.
        let mut seen = FxHashSet::default();
        adopters.retain(|&(_, entity, _)| seen.insert(entity));
        let mut has_adopted = false;
        for (agent, entity, wanted) in adopters {
            match sim.status(agent).map(|_| self.links.entity(agent)) {
                Ok(None) => {
                    self.adopt(entity, agent, &wanted);
                    has_adopted = true;
                }
                Ok(Some(owner)) if owner == entity => {}
                Ok(Some(_)) => self.refuse(entity, HAS_ENTITY, host),
                Err(error) => self.refuse(entity, error, host),
            }
        }
        has_adopted
    }

    fn read_entity(&mut self, entity: E, components: Components<'_>, changes: &mut LinkChanges<E>) {
        let Components { new_agent, rank, link, goal, is_parked } = components;
        let wanted = || WantedState { goal: goal.cloned(), is_parked };
        let replaces_agent = self.requests.by_entity.remove(&entity).is_some_and(|request| request.replaces_agent);
        match (self.links.agent(entity), link) {
            (Some(agent), Some(named)) => {
                changes.already_linked.extend((named != agent || new_agent.is_some()).then_some((agent, entity)));
                return self.links.note_components(entity, goal, is_parked);
            }
            (None, Some(agent)) => return changes.adopters.push((agent, entity, wanted())),
            (Some(agent), None) => {
                self.links.unlink(entity, agent);
                self.links.despawns.insert(agent);
                changes.released.push((agent, entity));
            }
            (None, None) => {}
        }
        if let Some(agent) = new_agent {
            let number = self.requests.count;
            let request = SpawnRequest { rank, agent: agent.clone(), wanted: wanted(), number, replaces_agent };
            self.requests.by_entity.insert(entity, request);
            self.requests.count += 1;
        }
    }

    fn adopt(&mut self, entity: E, agent: AgentId, wanted: &WantedState) {
        self.links.despawns.remove(&agent);
        self.links.link(entity, agent);
        self.links.note_components(entity, wanted.goal.as_ref(), wanted.is_parked);
        self.links.stale.push(agent);
    }

    fn refuse(&mut self, entity: E, error: Error, host: &mut impl Host<Entity = E>) {
        self.refusals.push((entity, error));
        host.refuse(entity);
    }

    fn park_and_place(&mut self, sim: &mut Simulation) {
        let (parking, placing): (Vec<_>, Vec<_>) = take(&mut self.links.parking_changes)
            .into_iter()
            .partition(|&agent| self.links.of_changed(agent).1.is_parked);
        for agent in parking {
            let is_parked = sim.status(agent) == Ok(Status::Parked);
            self.finish_command(agent, if is_parked { Ok(()) } else { sim.park(agent) });
        }
        for agent in placing {
            let outcome = match sim.last_tile(agent) {
                Ok(_) if sim.position(agent).is_ok() => Ok(()),
                tile => tile.and_then(|tile| sim.place(agent, tile, Placement::Nearest)).map(drop),
            };
            self.finish_command(agent, outcome);
        }
    }

    fn give_orders(&mut self, sim: &mut Simulation) {
        for agent in take(&mut self.links.goal_changes) {
            let outcome = match self.links.of_changed(agent).1.goal.clone() {
                // An entity that a game has loaded shows its agent's goal, and must not end a patrol or a pause.
                Some(goal) if sim.open_goal(agent).is_ok_and(|open| open.as_ref() == Some(&goal)) => Ok(()),
                Some(goal) => sim.order(agent, goal),
                // An agent that has arrived meanwhile, or was told to hold, stays as it is.
                None if sim.open_goal(agent) == Ok(None) => Ok(()),
                None => sim.order(agent, Order::Stop),
            };
            self.finish_command(agent, outcome);
        }
    }

    /// Reports a refusal, and has the entity checked against what its agent now does.
    fn finish_command(&mut self, agent: AgentId, outcome: Result<(), Error>) {
        let (entity, _) = self.links.of_changed(agent);
        self.refusals.extend(outcome.err().map(|error| (entity, error)));
        self.links.stale.push(agent);
    }

    fn spawn_requested(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        let mut requests: Vec<_> = take(&mut self.requests.by_entity).into_iter().collect();
        requests.sort_unstable_by(|(_, a), (_, b)| a.key().cmp(&b.key()));
        self.spawn(&requests, sim, host);
    }

    /// A bulk spawn is far quicker than many single ones, but is refused whole. So one that fails is halved.
    fn spawn(&mut self, requests: &[(E, SpawnRequest)], sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        if requests.is_empty() {
            return;
        }
        match (sim.spawn_all(requests.iter().map(|(_, request)| request.agent.clone())), requests) {
            (Ok(agents), _) => agents
                .into_iter()
                .zip(requests)
                .for_each(|(agent, (entity, it))| self.adopt(*entity, agent, &it.wanted)),
            (Err(error), [(entity, request)]) => {
                self.refuse(*entity, error, host);
                if request.replaces_agent {
                    host.unlink(*entity);
                }
            }
            (Err(_), _) => requests.chunks(requests.len().div_ceil(2)).for_each(|half| self.spawn(half, sim, host)),
        }
    }
}

impl SpawnRequest {
    /// The order of spawning, as [`Components::rank`] documents it.
    fn key(&self) -> impl Ord {
        let Agent { at, class, keys, team, speed, priority, order } = &self.agent;
        let at = at.map(|(tile, placement)| (placement == Placement::Nearest, tile));
        (self.rank, at, class, keys, team, speed.0, priority, order, &self.wanted, self.number)
    }
}
