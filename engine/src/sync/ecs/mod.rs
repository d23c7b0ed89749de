//! Keeps the entities of any ECS in step with a simulation. The adapters for Bevy, hecs and Flecs are built on this.
//!
//! An adapter is a [`Host`]: it says which entities the game has changed, and writes components. The [`Seam`] remembers
//! what each entity shows, so it tells the game's changes from its own, and does work only where the two sides differ.
//!
//! ```text
//! seam.submit(&mut sim, &mut host);       // new entities, goals, parking and despawns become commands
//! sim.step();
//! seam.write_back(&mut sim, &mut host);   // positions, statuses, goals and events go out
//! ```
//!
//! The game may also call the simulation itself, restore it or replace it. The entities follow at the next write-back.

mod changes;
mod directory;
mod host;
mod inward;
mod outward;

use std::collections::BTreeSet;
use std::hash::Hash;

use rustc_hash::FxHashMap;

pub use changes::ChangeTracker;
use directory::Directory;
pub use host::{Components, Host, Position};
use inward::Newcomer;
use outward::Progress;

use crate::{AgentId, Destination, Error, Event, Simulation, Status, Tile};

/// Links entities with agents, one to one, and carries changes both ways.
///
/// An entity is an opaque handle `E`, such as 64 bits. Handles are only ever compared for equality: commands are given,
/// and components written, in the order of agents' ids.
#[derive(Debug)]
pub struct Seam<E = u64> {
    links: FxHashMap<E, Link>,
    entities: Directory<E>,

    // What the game has asked for since the last submit.
    newcomers: FxHashMap<E, Newcomer>,
    newcomer_count: u64,
    leavers: BTreeSet<AgentId>,
    redirected: BTreeSet<AgentId>,
    reparked: BTreeSet<AgentId>,

    shown: Option<Progress>,
    /// Agents whose entities may be out of date though the simulation has not touched them.
    doubtful: Vec<AgentId>,
    /// Whoever's last step ended before this tick is drawn where it stands.
    drawn_tick: u64,
    may_glide: bool,
    report: Report<E>,
}

/// An entity's agent, and what its components hold.
#[derive(Debug)]
struct Link {
    agent: AgentId,
    /// None until the entity has been written to.
    status: Option<Status>,
    goal: Option<Destination>,
    is_parked: bool,
}

/// What has happened since the last write-back. Nothing is in two reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<E = u64> {
    /// The last tick's [events](Simulation::events), less [`Event::Moved`], which positions tell.
    pub events: Vec<(E, Event)>,
    /// Changes to components that the simulation refused. The components are as they were before.
    pub refusals: Vec<(E, Error)>,
}

impl<E: Copy + Eq + Hash> Seam<E> {
    /// A seam without links. It turns on the deltas of the simulation that it is used with.
    pub fn new() -> Seam<E> {
        Seam {
            links: FxHashMap::default(),
            entities: Directory::new(),
            newcomers: FxHashMap::default(),
            newcomer_count: 0,
            leavers: BTreeSet::new(),
            redirected: BTreeSet::new(),
            reparked: BTreeSet::new(),
            shown: None,
            doubtful: Vec::new(),
            drawn_tick: 0,
            may_glide: false,
            report: Report::default(),
        }
    }

    /// An entity's agent.
    pub fn agent(&self, entity: E) -> Option<AgentId> {
        self.links.get(&entity).map(|link| link.agent)
    }

    /// An agent's entity.
    pub fn entity(&self, agent: AgentId) -> Option<E> {
        self.entities.get(agent)
    }

    /// The entity whose agent covers a tile.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn entity_at(&self, sim: &Simulation, tile: impl Into<Tile>) -> Result<Option<E>, Error> {
        Ok(sim.agent_at(tile)?.and_then(|agent| self.entity(agent)))
    }

    /// Replaces handles that [`Host::create`] gave out, for a host that can make the real entities only afterwards.
    ///
    /// Each pair is a stand-in and its entity, which must have no agent.
    pub fn rename(&mut self, names: impl IntoIterator<Item = (E, E)>) {
        let names: FxHashMap<E, E> = names.into_iter().collect();
        for (stand_in, &entity) in &names {
            if let Some(link) = self.links.remove(stand_in) {
                self.newcomers.remove(&entity);
                self.entities.set(link.agent, Some(entity));
                self.links.insert(entity, link);
            }
        }
        self.report.events.iter_mut().for_each(|(entity, _)| *entity = *names.get(entity).unwrap_or(entity));
    }

    fn link(&mut self, entity: E, agent: AgentId) {
        self.links.insert(entity, Link { agent, status: None, goal: None, is_parked: false });
        self.entities.set(agent, Some(entity));
    }

    fn unlink(&mut self, entity: E, agent: AgentId) {
        self.links.remove(&entity);
        self.entities.set(agent, None);
        self.redirected.remove(&agent);
        self.reparked.remove(&agent);
    }
}

impl<E: Copy + Eq + Hash> Default for Seam<E> {
    fn default() -> Seam<E> {
        Seam::new()
    }
}

impl<E> Default for Report<E> {
    fn default() -> Report<E> {
        Report { events: Vec::new(), refusals: Vec::new() }
    }
}
