//! The choices that a game has when something is in the way.

use serde::{Deserialize, Serialize};

/// What to do when the tile asked for is not free.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Placement {
    /// Refuse the call.
    #[default]
    Exact,
    /// Take the free tile nearest by Manhattan distance, never through a wall.
    Nearest,
}

/// What to do when an edit leaves an agent where it cannot stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Occupied {
    /// Put the agent on the free tile nearest by Manhattan distance, never through a wall that stood before. That is
    /// its move for the next tick. If there is no such tile, refuse the call.
    ///
    /// From [`Rules::V2`](crate::Rules::V2) on, holders and agents that its team may not push bar its way too. In a
    /// packed crowd it takes a nearer tile instead, and shoves a file of agents aside by one step each.
    #[default]
    Evict,
    /// Refuse the call.
    Refuse,
}

/// What a blocked agent does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WhenBlocked {
    /// It goes on when a way opens, however late.
    #[default]
    Wait,
    /// It stops trying, and stays blocked until it gets an order or its goal changes.
    GiveUp {
        /// For how long it must have stood still.
        after_ticks: u16,
    },
}

/// How fast the members of a [group](crate::Simulation::move_group) walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GroupSpeed {
    /// Each at its own speed.
    #[default]
    Own,
    /// Each as fast as the slowest, until it arrives, or gets another order or speed.
    Matched,
}
