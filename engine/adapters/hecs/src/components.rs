//! The components that a game adds, changes and removes.

use throng::{Agent, AgentId, Destination};

/// Asks for an agent. The next step puts an [`AgentLink`] in its place, or reports why not.
#[derive(Clone, Debug)]
pub struct NewAgent(pub Agent);

/// Of the agents spawned in one step, lower ranks get lower ids. Without one, the rank is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank(pub u64);

/// The entity's agent. Removing it, or taking the entity out of the world, despawns the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AgentLink {
    agent: AgentId,
}

/// Where the agent is going. Insert or assign one to send it there, and remove it to stop it. An arrival removes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentGoal {
    destination: Destination,
}

/// The agent is off the board. Remove it to bring it back, as near as can be to where it left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Parked;

impl AgentLink {
    /// Adopts an agent that has no entity yet.
    pub fn new(agent: AgentId) -> AgentLink {
        AgentLink { agent }
    }

    /// The agent's id.
    pub fn id(&self) -> AgentId {
        self.agent
    }
}

impl AgentGoal {
    /// Takes a [`Goal`](throng::Goal), or the id of a shared one.
    pub fn new(destination: impl Into<Destination>) -> AgentGoal {
        AgentGoal { destination: destination.into() }
    }

    /// Where it leads.
    pub fn destination(&self) -> &Destination {
        &self.destination
    }
}
