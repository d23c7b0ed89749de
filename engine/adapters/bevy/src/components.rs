//! The components of an agent's entity.
//!
//! Those that a game sets are immutable, so that hooks see every change and no system has to look for one. Those that
//! hold a type of the engine are opaque to reflection.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;
use throng::{Agent, AgentId, Destination, Status, Tile};

use crate::Depth;
use crate::host::note_change;

/// Asks for an agent. The next tick puts an [`AgentLink`] in its place, or sends a [`Refusal`](crate::Refusal).
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
#[require(Transform)]
pub struct NewAgent(pub Agent);

/// Of the agents spawned in one tick, lower ranks get lower ids. Without one, the rank is 0.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Hash)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
pub struct Rank(pub u64);

/// The entity's agent. Removing it, or despawning the entity, despawns the agent. Inserting it adopts one without an
/// entity.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Hash)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
#[require(Transform, Depth)]
pub struct AgentLink(pub AgentId);

/// Where the agent is going. Insert it to send it there, and remove it to stop it. An arrival removes it.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq, Hash)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Hash)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
pub struct AgentGoal(pub Destination);

/// The agent is off the board. Remove it to bring it back, as near as can be to where it left.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[reflect(Component, Clone, Debug, Default, PartialEq, Hash)]
#[component(immutable, on_insert = note_change, on_remove = note_change)]
pub struct Parked;

/// What the agent is doing. It counts as changed only when that does.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Hash)]
#[component(clone_behavior = Ignore)]
pub struct AgentStatus(pub(crate) Status);

/// The tile that the agent holds, or held last. It counts as changed only when that does.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[reflect(opaque, Component, Clone, Debug, PartialEq, Hash)]
#[component(clone_behavior = Ignore)]
pub struct TilePosition(pub(crate) Tile);

impl AgentGoal {
    /// Takes a [`Goal`](throng::Goal), or the id of a shared one.
    pub fn new(destination: impl Into<Destination>) -> AgentGoal {
        AgentGoal(destination.into())
    }
}

impl AgentStatus {
    /// The status.
    pub fn get(&self) -> Status {
        self.0
    }
}

impl TilePosition {
    /// The tile.
    pub fn tile(&self) -> Tile {
        self.0
    }
}
