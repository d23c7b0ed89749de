//! What an agent is doing.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What an agent is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It has no goal, and makes way.
    #[default]
    Idle,
    /// It is on its way, or waits for its turn or its route.
    Moving,
    /// It has stopped before agents or marks, and no move of theirs would help. It goes on when a way opens.
    Blocked,
    /// It is on its goal, or has settled around a full one. It stays so while it makes way and returns.
    Arrived,
    /// The terrain allows no way. It goes on when one opens.
    Unreachable,
    /// It neither moves nor makes way.
    Holding,
    /// It keeps its goal, and stands like an idle agent.
    Paused,
    /// It is off the board.
    Parked,
    /// It has stopped to [fight](crate::Order::AttackMove), or waits for room to. It keeps its goal, and goes on afterwards.
    Engaged,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Idle => "idle",
            Status::Moving => "moving",
            Status::Blocked => "blocked",
            Status::Arrived => "arrived",
            Status::Unreachable => "unreachable",
            Status::Holding => "holding",
            Status::Paused => "paused",
            Status::Parked => "parked",
            Status::Engaged => "engaged",
        })
    }
}
