//! What the plugin tells the game.

use bevy_ecs::prelude::*;
use throng::{Error, Event};

/// An event of the simulation. Steps are left out: `Changed<TilePosition>` finds those.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AgentEvent {
    /// The entity of the event's agent.
    pub entity: Entity,
    /// What happened.
    pub event: Event,
}

/// The simulation refused a change to an entity's components, which are as they were before.
#[derive(Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// Whose they are.
    pub entity: Entity,
    /// Why.
    pub error: Error,
}
