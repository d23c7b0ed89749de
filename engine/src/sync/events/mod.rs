//! What a tick tells the game.
//!
//! Snapshots hold events, in which a variant is known by its position. So add one last, and never change the fields of
//! one that a command can cause. The others are published in the tick that causes them, and so are in no snapshot.

mod journal;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use journal::Journal;

use crate::{AgentId, Tile};

/// Something that happened to an agent in the last tick, or through a command just before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// It took a step, of its own or because it was pushed, or shoved by one that was evicted.
    #[non_exhaustive]
    Moved {
        /// Who moved.
        agent: AgentId,
        /// The tile that it left.
        from: Tile,
        /// The tile that it holds now.
        to: Tile,
    },
    /// It could no longer stand where it stood, and was [put on another tile](crate::Occupied::Evict).
    #[non_exhaustive]
    Evicted {
        /// Who was moved.
        agent: AgentId,
        /// The tile that it left.
        from: Tile,
        /// The tile that it holds now.
        to: Tile,
    },
    /// It reached its goal or a waypoint, or settled around a full one. Coming back after a push is no new arrival,
    /// but moving up is, when the game has made room on the goal.
    #[non_exhaustive]
    Arrived {
        /// Who arrived.
        agent: AgentId,
        /// Where it stands.
        at: Tile,
        /// Whether that is on the goal or within its [range](crate::Goal::within). If not, it has only settled nearby.
        #[serde(default)]
        in_range: bool,
    },
    /// It became [`Status::Blocked`](crate::Status::Blocked).
    #[non_exhaustive]
    Blocked {
        /// Who is blocked.
        agent: AgentId,
    },
    /// It was blocked for as long as [`WhenBlocked::GiveUp`](crate::WhenBlocked::GiveUp) allows.
    #[non_exhaustive]
    GaveUp {
        /// Who gave up.
        agent: AgentId,
    },
    /// It became [`Status::Unreachable`](crate::Status::Unreachable).
    #[non_exhaustive]
    Unreachable {
        /// Who has no way.
        agent: AgentId,
    },
    /// It was blocked or had no way, and now has one.
    #[non_exhaustive]
    Resumed {
        /// Who goes on.
        agent: AgentId,
    },
    /// Something that it cannot push is in its way. This repeats in each tick in which it would have stepped.
    #[non_exhaustive]
    Contact {
        /// Who was stopped.
        agent: AgentId,
        /// What stopped it.
        with: Obstacle,
    },
    /// It has an enemy in [range](crate::Attack::range), and fights that one until its next such event.
    #[non_exhaustive]
    Engaged {
        /// Who attacks.
        agent: AgentId,
        /// Its opponent.
        with: AgentId,
    },
    /// It has no opponent any more.
    #[non_exhaustive]
    Disengaged {
        /// Who has stopped fighting.
        agent: AgentId,
    },
}

/// What an agent has run into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Obstacle {
    /// An enemy, or an agent that holds.
    Agent(AgentId),
    /// A wall that its class can breach, or a mark.
    Tile(Tile),
}

bitflags::bitflags! {
    /// Which events a simulation reports. Combine them with `|` and `-`. The choice affects nothing else.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct EventKinds: u32 {
        /// [`Event::Moved`]. A large crowd has many of these, and is better read through its clusters.
        const MOVED = 1;
        /// [`Event::Evicted`].
        const EVICTED = 1 << 1;
        /// [`Event::Arrived`].
        const ARRIVED = 1 << 2;
        /// [`Event::Blocked`].
        const BLOCKED = 1 << 3;
        /// [`Event::GaveUp`].
        const GAVE_UP = 1 << 4;
        /// [`Event::Unreachable`].
        const UNREACHABLE = 1 << 5;
        /// [`Event::Resumed`].
        const RESUMED = 1 << 6;
        /// [`Event::Contact`].
        const CONTACT = 1 << 7;
        /// [`Event::Engaged`].
        const ENGAGED = 1 << 8;
        /// [`Event::Disengaged`].
        const DISENGAGED = 1 << 9;
    }
}

impl Event {
    /// The agent that it happened to.
    pub fn agent(&self) -> AgentId {
        match *self {
            Event::Moved { agent, .. }
            | Event::Evicted { agent, .. }
            | Event::Arrived { agent, .. }
            | Event::Blocked { agent }
            | Event::GaveUp { agent }
            | Event::Unreachable { agent }
            | Event::Resumed { agent }
            | Event::Contact { agent, .. }
            | Event::Engaged { agent, .. }
            | Event::Disengaged { agent } => agent,
        }
    }

    /// Its kind.
    pub fn kind(&self) -> EventKinds {
        match self {
            Event::Moved { .. } => EventKinds::MOVED,
            Event::Evicted { .. } => EventKinds::EVICTED,
            Event::Arrived { .. } => EventKinds::ARRIVED,
            Event::Blocked { .. } => EventKinds::BLOCKED,
            Event::GaveUp { .. } => EventKinds::GAVE_UP,
            Event::Unreachable { .. } => EventKinds::UNREACHABLE,
            Event::Resumed { .. } => EventKinds::RESUMED,
            Event::Contact { .. } => EventKinds::CONTACT,
            Event::Engaged { .. } => EventKinds::ENGAGED,
            Event::Disengaged { .. } => EventKinds::DISENGAGED,
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Event::Moved { agent, from, to } => write!(f, "{agent} moved from {from} to {to}"),
            Event::Evicted { agent, from, to } => write!(f, "{agent} was evicted from {from} to {to}"),
            Event::Arrived { agent, at, in_range: true } => write!(f, "{agent} arrived at {at}"),
            Event::Arrived { agent, at, in_range: false } => write!(f, "{agent} settled near its goal, at {at}"),
            Event::Blocked { agent } => write!(f, "{agent} is blocked"),
            Event::GaveUp { agent } => write!(f, "{agent} gave up"),
            Event::Unreachable { agent } => write!(f, "{agent} has no way to its goal"),
            Event::Resumed { agent } => write!(f, "{agent} goes on"),
            Event::Contact { agent, with: Obstacle::Agent(other) } => write!(f, "{agent} ran into {other}"),
            Event::Contact { agent, with: Obstacle::Tile(tile) } => write!(f, "{agent} ran into tile {tile}"),
            Event::Engaged { agent, with } => write!(f, "{agent} attacks {with}"),
            Event::Disengaged { agent } => write!(f, "{agent} stopped fighting"),
        }
    }
}
