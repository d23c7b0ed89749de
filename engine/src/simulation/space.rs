//! Spatial queries, and a game's own entities.

use super::Simulation;
use super::command::apply;
use crate::agents::store::AgentUpkeep;
use crate::queries::spatial::upkeep::{Upkeep, UpkeepCounters};
use crate::queries::spatial::{CellGrid, Entity, Point, Space};
use crate::{AgentId, Command, EntityId, Error};

/// # Who is near
impl Simulation {
    /// Queries the agents on the board.
    ///
    /// ```
    /// # use throng::{Agent, Simulation};
    /// # let mut sim = Simulation::builder(64, 64).build()?;
    /// let scout = sim.spawn(Agent::at((5, 5)))?;
    /// assert_eq!(sim.agents().within((8, 9), 5), [scout]);
    /// # Ok::<(), throng::Error>(())
    /// ```
    ///
    /// The first query after a tick takes time in proportion to all agents, as does one after a command that has moved,
    /// added or removed dozens.
    pub fn agents(&self) -> Space<'_, AgentId> {
        Space::of_agents(&self.agent_index, &self.state.crowd.arena, &self.executor)
    }

    /// Reads and queries the entities.
    pub fn entities(&self) -> Space<'_, EntityId> {
        self.state.additions.entities.space(&self.maintenance, &self.executor)
    }

    /// The grid of the entities and the tiers.
    pub fn cell_grid(&self) -> &CellGrid {
        self.state.additions.entities.grid()
    }

    /// Replaces the settings of the entities' upkeep. They are not state.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a setting is out of range.
    pub fn set_upkeep(&mut self, upkeep: Upkeep) -> Result<(), Error> {
        self.maintenance.set(upkeep)
    }

    /// Replaces the settings of the agents' upkeep. They are not state.
    pub fn set_agent_upkeep(&mut self, upkeep: AgentUpkeep) {
        self.agent_index.upkeep = upkeep;
    }

    /// What the entities' upkeep and queries have done.
    pub fn upkeep_counters(&self) -> UpkeepCounters {
        self.maintenance.counters()
    }
}

/// # Changing entities
impl Simulation {
    /// Adds an entity.
    ///
    /// # Errors
    /// [`Error::OutsideGrid`] for its position, [`Error::Invalid`] for extents out of range, or [`Error::TooMany`].
    pub fn spawn_entity(&mut self, entity: Entity) -> Result<EntityId, Error> {
        self.spawn_entities([entity]).map(|ids| ids[0])
    }

    /// Adds all of these entities or none, and returns their ids in the same order.
    ///
    /// # Errors
    /// As for [`spawn_entity`](Self::spawn_entity).
    pub fn spawn_entities(&mut self, entities: impl IntoIterator<Item = Entity>) -> Result<Vec<EntityId>, Error> {
        apply!(self, Command::SpawnEntities(entities.into_iter().collect()) => Entities)
    }

    /// Removes an entity. Its id is never used again.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if the entity does not exist.
    pub fn despawn_entity(&mut self, entity: EntityId) -> Result<(), Error> {
        self.despawn_entities([entity])
    }

    /// Removes all of these entities or none.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], or [`Error::RepeatedEntity`] if one is named twice.
    pub fn despawn_entities(&mut self, entities: impl IntoIterator<Item = EntityId>) -> Result<(), Error> {
        self.apply(Command::DespawnEntities(entities.into_iter().collect())).map(drop)
    }

    /// Moves an entity.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] or [`Error::OutsideGrid`].
    pub fn move_entity(&mut self, entity: EntityId, to: impl Into<Point>) -> Result<(), Error> {
        self.move_entities([(entity, to.into())])
    }

    /// Moves all of these entities or none.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], [`Error::RepeatedEntity`] or [`Error::OutsideGrid`].
    pub fn move_entities(&mut self, moves: impl IntoIterator<Item = (EntityId, Point)>) -> Result<(), Error> {
        self.apply(Command::MoveEntities(moves.into_iter().collect())).map(drop)
    }

    /// Changes anything about an entity but its id and its columns.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`], [`Error::OutsideGrid`], or [`Error::Invalid`] for extents out of range.
    pub fn replace_entity(&mut self, entity: EntityId, new: Entity) -> Result<(), Error> {
        self.apply(Command::ReplaceEntity(entity, new)).map(drop)
    }
}
