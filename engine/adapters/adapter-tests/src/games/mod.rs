//! A game on each ECS, which uses its adapter as any game would.

#[cfg(feature = "hosts")]
mod bevy;
#[cfg(feature = "hosts")]
mod flecs;
#[cfg(feature = "hosts")]
mod hecs;

use std::fmt::Debug;

use throng::{Agent, AgentId, Destination, Error, Event, Simulation, Status, Tile};

#[cfg(feature = "hosts")]
pub use self::{bevy::Bevy, flecs::Flecs, hecs::Hecs};

/// A world of entities with a simulation.
pub trait Game {
    /// The ECS's own handle.
    type Entity: Copy + Eq + Debug;

    /// An empty world.
    fn new(sim: Simulation) -> Self;
    /// Calls the simulation directly.
    fn sim<R>(&mut self, call: impl FnOnce(&mut Simulation) -> R) -> R;
    /// Submits, runs a tick and writes back.
    fn step(&mut self) -> News<Self::Entity>;
    /// Only writes back.
    fn write_back(&mut self) -> News<Self::Entity>;

    /// Makes an entity without components.
    fn create(&mut self) -> Self::Entity;
    /// Destroys an entity.
    fn destroy(&mut self, entity: Self::Entity);
    /// Asks for an agent.
    fn set_new_agent(&mut self, entity: Self::Entity, agent: Agent, rank: u64);
    /// Sets or removes the link.
    fn set_link(&mut self, entity: Self::Entity, agent: Option<AgentId>);
    /// Sets or removes the goal.
    fn set_goal(&mut self, entity: Self::Entity, goal: Option<Destination>);
    /// Adds or removes the mark.
    fn set_parked(&mut self, entity: Self::Entity, is_parked: bool);

    /// An entity's components, if it exists.
    fn look(&mut self, entity: Self::Entity) -> Option<Look>;
    /// All entities with a link, as a query finds them.
    fn linked(&mut self) -> Vec<Self::Entity>;
    /// Who stands on a tile.
    fn entity_at(&mut self, tile: Tile) -> Option<Self::Entity>;

    /// Makes an entity that asks for an agent.
    fn spawn(&mut self, agent: Agent) -> Self::Entity {
        let entity = self.create();
        self.set_new_agent(entity, agent, 0);
        entity
    }
}

/// An entity's components.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs)]
pub struct Look {
    pub is_new: bool,
    pub link: Option<AgentId>,
    pub tile: Option<Tile>,
    pub status: Option<Status>,
    pub goal: Option<Destination>,
    pub is_parked: bool,
}

/// What an adapter has reported.
#[derive(Clone, Debug)]
#[expect(missing_docs)]
pub struct News<E> {
    pub events: Vec<(E, Event)>,
    pub refusals: Vec<(E, Error)>,
}

impl<E> From<throng::ecs::Report<E>> for News<E> {
    fn from(report: throng::ecs::Report<E>) -> News<E> {
        News { events: report.events, refusals: report.refusals }
    }
}
