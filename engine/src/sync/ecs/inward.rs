//! Turns the game's changes to components into commands.

use std::hash::Hash;
use std::mem::take;

use rustc_hash::FxHashSet;

use super::{Components, Host, Seam};
use crate::{Agent, AgentId, Destination, Error, Order, Placement, Simulation, Status};

const HAS_AGENT: Error = Error::Invalid { what: "an entity that asks for an agent", expected: "without one" };
const HAS_ENTITY: Error = Error::Invalid { what: "an agent that is adopted", expected: "without an entity" };

/// An entity that waits for its agent.
#[derive(Debug)]
pub(super) struct Newcomer {
    rank: u64,
    agent: Agent,
    wishes: Wishes,
    /// Counts up as newcomers are read.
    number: u64,
    /// It still has the components of an agent that it gave up for this one.
    is_heir: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Wishes {
    goal: Option<Destination>,
    is_parked: bool,
}

/// What a read has found that must wait for its end.
struct Findings<E> {
    released: Vec<(AgentId, E)>,
    adopters: Vec<(AgentId, E, Wishes)>,
    /// Those who have an agent, and ask for another.
    greedy: Vec<(AgentId, E)>,
}

impl<E: Copy + Eq + Hash> Seam<E> {
    /// Gives the commands that the game's changes to components stand for. Call it once before each tick.
    ///
    /// Agents are despawned, parked, placed, spawned and ordered, in that order, and each kind in the order of ids. A
    /// command that is refused holds up no other, and is in the next [`Report`](super::Report).
    pub fn submit(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        self.exchange(sim, host);
        for agent in take(&mut self.leavers) {
            // The game may have despawned it as well.
            sim.despawn(agent).ok();
        }
        self.park_and_place(sim);
        self.spawn_newcomers(sim, host);
        self.park_and_place(sim);
        self.redirect(sim);
        self.show(sim, host);
    }

    pub(super) fn read(&mut self, sim: &Simulation, host: &mut impl Host<Entity = E>) {
        let is_new_world = self.is_new_world(sim);
        let mut findings = Findings { released: Vec::new(), adopters: Vec::new(), greedy: Vec::new() };
        host.read(|entity, components| {
            if is_new_world {
                self.doubt(entity, components.link);
            }
            self.compare(entity, components, &mut findings);
        });
        let Findings { mut released, mut adopters, mut greedy } = findings;

        released.sort_unstable_by_key(|&(agent, _)| agent);
        for (_, entity) in released {
            match self.newcomers.get_mut(&entity) {
                Some(newcomer) => newcomer.is_heir = true,
                None => host.unlink(entity),
            }
        }

        greedy.sort_unstable_by_key(|&(agent, _)| agent);
        greedy.dedup();
        for (agent, entity) in greedy {
            self.report.refusals.push((entity, HAS_AGENT));
            host.link(entity, agent);
        }

        // Of rivals for one agent, the wishes decide, so that the order of reading cannot reach the state.
        adopters.sort_by(|a, b| (a.0, &a.2).cmp(&(b.0, &b.2)));
        // An entity may have been read twice, and must be refused once.
        let mut seen = FxHashSet::default();
        adopters.retain(|&(_, entity, _)| seen.insert(entity));
        for (agent, entity, wishes) in adopters {
            match sim.status(agent).map(|_| self.entity(agent)) {
                Ok(None) => {
                    self.adopt(entity, agent, &wishes);
                    self.redraw();
                }
                Ok(Some(owner)) if owner == entity => {}
                Ok(Some(_)) => self.turn_away(entity, HAS_ENTITY, host),
                Err(error) => self.turn_away(entity, error, host),
            }
        }
    }

    /// A game that loads its entities may get old handles for them, so what is known of one can be of another.
    fn doubt(&mut self, entity: E, named: Option<AgentId>) {
        let Some((link, named)) = self.links.get_mut(&entity).zip(named) else { return };
        link.status = None;
        let agent = link.agent;
        if agent != named {
            self.unlink(entity, agent);
        }
    }

    fn compare(&mut self, entity: E, components: Components<'_>, findings: &mut Findings<E>) {
        let Components { new_agent, rank, link, goal, is_parked } = components;
        let wishes = || Wishes { goal: goal.cloned(), is_parked };
        let is_heir = self.newcomers.remove(&entity).is_some_and(|newcomer| newcomer.is_heir);
        match (self.agent(entity), link) {
            (Some(agent), Some(named)) => {
                findings.greedy.extend((named != agent || new_agent.is_some()).then_some((agent, entity)));
                return self.note_wishes(entity, goal, is_parked);
            }
            (None, Some(agent)) => return findings.adopters.push((agent, entity, wishes())),
            (Some(agent), None) => {
                self.unlink(entity, agent);
                self.leavers.insert(agent);
                findings.released.push((agent, entity));
            }
            (None, None) => {}
        }
        if let Some(agent) = new_agent {
            let number = self.newcomer_count;
            let newcomer = Newcomer { rank, agent: agent.clone(), wishes: wishes(), number, is_heir };
            self.newcomers.insert(entity, newcomer);
            self.newcomer_count += 1;
        }
    }

    fn note_wishes(&mut self, entity: E, goal: Option<&Destination>, is_parked: bool) {
        let link = self.links.get_mut(&entity).expect("the entity is linked");
        if link.goal.as_ref() != goal {
            link.goal = goal.cloned();
            self.redirected.insert(link.agent);
        }
        if link.is_parked != is_parked {
            link.is_parked = is_parked;
            self.reparked.insert(link.agent);
        }
    }

    fn adopt(&mut self, entity: E, agent: AgentId, wishes: &Wishes) {
        self.leavers.remove(&agent);
        self.link(entity, agent);
        self.note_wishes(entity, wishes.goal.as_ref(), wishes.is_parked);
        self.doubtful.push(agent);
    }

    fn turn_away(&mut self, entity: E, error: Error, host: &mut impl Host<Entity = E>) {
        self.report.refusals.push((entity, error));
        host.refuse(entity);
    }

    fn park_and_place(&mut self, sim: &mut Simulation) {
        let (parking, placing): (Vec<_>, Vec<_>) =
            take(&mut self.reparked).into_iter().partition(|&agent| self.links[&self.owner(agent)].is_parked);
        for agent in parking {
            let is_parked = sim.status(agent) == Ok(Status::Parked);
            self.conclude(agent, if is_parked { Ok(()) } else { sim.park(agent) });
        }
        for agent in placing {
            let outcome = match sim.last_tile(agent) {
                Ok(_) if sim.position(agent).is_ok() => Ok(()),
                tile => tile.and_then(|tile| sim.place(agent, tile, Placement::Nearest)).map(drop),
            };
            self.conclude(agent, outcome);
        }
    }

    fn redirect(&mut self, sim: &mut Simulation) {
        for agent in take(&mut self.redirected) {
            let outcome = match self.links[&self.owner(agent)].goal.clone() {
                // An entity that a game has loaded shows its agent's goal, and must not end a patrol or a pause.
                Some(goal) if sim.open_goal(agent).is_ok_and(|open| open.as_ref() == Some(&goal)) => Ok(()),
                Some(goal) => sim.order(agent, goal),
                // An agent that has arrived meanwhile, or was told to hold, stays as it is.
                None if sim.open_goal(agent) == Ok(None) => Ok(()),
                None => sim.order(agent, Order::Stop),
            };
            self.conclude(agent, outcome);
        }
    }

    fn conclude(&mut self, agent: AgentId, outcome: Result<(), Error>) {
        let entity = self.owner(agent);
        self.report.refusals.extend(outcome.err().map(|error| (entity, error)));
        self.doubtful.push(agent);
    }

    fn owner(&self, agent: AgentId) -> E {
        self.entity(agent).expect("a wish ends with its link")
    }

    fn spawn_newcomers(&mut self, sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        let mut newcomers: Vec<_> = take(&mut self.newcomers).into_iter().collect();
        newcomers.sort_unstable_by(|(_, a), (_, b)| a.key().cmp(&b.key()));
        self.spawn(&newcomers, sim, host);
    }

    /// A bulk spawn is far quicker than many single ones, but is refused whole. So one that fails is halved.
    fn spawn(&mut self, newcomers: &[(E, Newcomer)], sim: &mut Simulation, host: &mut impl Host<Entity = E>) {
        if newcomers.is_empty() {
            return;
        }
        match (sim.spawn_all(newcomers.iter().map(|(_, newcomer)| newcomer.agent.clone())), newcomers) {
            (Ok(agents), _) => agents
                .into_iter()
                .zip(newcomers)
                .for_each(|(agent, (entity, it))| self.adopt(*entity, agent, &it.wishes)),
            (Err(error), [(entity, newcomer)]) => {
                self.turn_away(*entity, error, host);
                if newcomer.is_heir {
                    host.unlink(*entity);
                }
            }
            (Err(_), _) => newcomers.chunks(newcomers.len().div_ceil(2)).for_each(|half| self.spawn(half, sim, host)),
        }
    }
}

impl Newcomer {
    fn key(&self) -> impl Ord {
        let Agent { at, class, keys, team, speed, priority, order } = &self.agent;
        let at = at.map(|(tile, placement)| (placement == Placement::Nearest, tile));
        (self.rank, at, class, keys, team, speed.0, priority, order, &self.wishes, self.number)
    }
}
