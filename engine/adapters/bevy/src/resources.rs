//! The simulation, and the links between its agents and entities.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use throng::ecs::Seam;
use throng::{AgentId, ClassId, Error, Simulation, SmoothPose, Tile};

/// The [`Simulation`], to which it dereferences. The plugin does nothing until the game inserts one.
///
/// Call it, restore it, or insert another: the entities follow.
#[derive(Resource, Debug)]
pub struct Throng {
    sim: Simulation,
    #[cfg(feature = "render")]
    pub(crate) has_device: bool,
}

/// Finds the entities of agents, and keeps their poses. For an entity's agent there is [`AgentLink`](crate::AgentLink).
#[derive(Resource, Debug, Default)]
pub struct Links(pub(crate) Seam<Entity>);

impl Throng {
    /// Wraps a simulation. Any agents that it has will get entities.
    pub fn new(sim: Simulation) -> Throng {
        Throng {
            sim,
            #[cfg(feature = "render")]
            has_device: false,
        }
    }

    /// Gives the simulation back.
    pub fn into_inner(self) -> Simulation {
        self.sim
    }
}

impl Deref for Throng {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.sim
    }
}

impl DerefMut for Throng {
    fn deref_mut(&mut self) -> &mut Simulation {
        &mut self.sim
    }
}

impl Links {
    /// An agent's entity.
    pub fn entity(&self, agent: AgentId) -> Option<Entity> {
        self.0.entity(agent)
    }

    /// The entity whose agent covers a tile.
    ///
    /// # Errors
    /// If the tile is outside the world.
    pub fn entity_at(&self, sim: &Simulation, tile: impl Into<Tile>) -> Result<Option<Entity>, Error> {
        self.0.entity_at(sim, tile)
    }

    /// The pose in which an entity was last drawn, in tiles, if it was on the board then.
    pub fn smooth_pose(&self, entity: Entity) -> Option<SmoothPose> {
        self.0.smooth_pose(entity)
    }

    /// Limits how fast a class turns.
    ///
    /// # Errors
    /// As [`Seam::set_turn_rate`].
    pub fn set_turn_rate(&mut self, class: ClassId, radians_per_tick: f32) -> Result<(), Error> {
        self.0.set_turn_rate(class, radians_per_tick)
    }
}
