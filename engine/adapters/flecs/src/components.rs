//! The components of an agent's entity.

use flecs_ecs::prelude::*;
use throng::ecs::Position;
use throng::{Agent, AgentId, Destination, Status, Tile};

/// Asks for an agent. The next step puts an [`AgentLink`] in its place, or reports why not.
#[derive(Component, Clone, Debug)]
pub struct NewAgent(pub Agent);

/// Of the agents spawned in one step, lower ranks get lower ids. Without one, the rank is 0.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank(pub u64);

/// The entity's agent. Removing it, or deleting the entity, despawns the agent. Setting it adopts one without an entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgentLink(pub AgentId);

/// Where the agent is going. Set it to send it there, and remove it to stop it. An arrival removes it.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub struct AgentGoal(pub Destination);

/// The agent is off the board. Remove it to bring it back, as near as can be to where it left.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parked;

/// What the agent is doing. It is only for reading.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgentStatus(pub Status);

/// The tile that the agent holds, or held last. It is only for reading.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct TilePosition(pub Tile);

impl AgentGoal {
    /// Takes a [`Goal`](throng::Goal), or the id of a shared one.
    pub fn new(destination: impl Into<Destination>) -> AgentGoal {
        AgentGoal(destination.into())
    }
}

impl Position for TilePosition {
    fn from_tile(tile: Tile) -> TilePosition {
        TilePosition(tile)
    }
}
