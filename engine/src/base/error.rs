//! Why a call was refused.

use throng_shaders::BackendError;

use super::geometry::Point;
use crate::{AgentId, ClassId, ColumnId, EntityId, GoalId, MapError, Tile};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The map or the size cannot make a world.
    #[error(transparent)]
    Map(#[from] MapError),
    /// The backend is not to be had.
    #[error(transparent)]
    Backend(#[from] BackendError),
    /// A tile lies outside the world.
    #[error("tile {tile} is outside the world, which ends at {last}")]
    #[non_exhaustive]
    OutOfBounds {
        /// The tile that was given.
        tile: Tile,
        /// The world's last tile.
        last: Tile,
    },
    /// The agent's body cannot stand there.
    #[error("the agent cannot stand on {0}: a wall, a locked door, a mark or the world's edge is in the way")]
    Impassable(Tile),
    /// Another agent is in the way.
    #[error("tile {tile} is occupied by {agent}")]
    #[non_exhaustive]
    Occupied {
        /// The tile that was wanted.
        tile: Tile,
        /// Who is on it.
        agent: AgentId,
    },
    /// The nearest free tile was asked for, and there is none.
    #[error("no free tile can be reached from {0}")]
    NoRoom(Tile),
    /// The agent was never spawned, or is despawned.
    #[error("{0} does not exist")]
    UnknownAgent(AgentId),
    /// A call that takes each agent once was given this one twice.
    #[error("{0} is named twice")]
    RepeatedAgent(AgentId),
    /// The agent is off the board.
    #[error("{0} is parked")]
    Parked(AgentId),
    /// The agent is already on the board.
    #[error("{0} is not parked")]
    NotParked(AgentId),
    /// The goal was never added, or is removed.
    #[error("{0} does not exist")]
    UnknownGoal(GoalId),
    /// The class was never added.
    #[error("{0} does not exist")]
    UnknownClass(ClassId),
    /// An entity's centre lies outside its grid.
    #[error("the point {0} is outside the grid")]
    OutsideGrid(Point),
    /// The entity was never spawned, or is despawned.
    #[error("{0} does not exist")]
    UnknownEntity(EntityId),
    /// A call that takes each entity once was given this one twice.
    #[error("{0} is named twice")]
    RepeatedEntity(EntityId),
    /// No column of that kind, name and size has been added.
    #[error("{0} does not exist")]
    UnknownColumn(ColumnId),
    /// An area index or a region does not describe this world as it is now.
    #[error("the areas or the region are out of date, or of another world or walker: rebuild them")]
    StaleAreas,
    /// A value is outside what it may be.
    #[error("{what} must be {expected}")]
    #[non_exhaustive]
    Invalid {
        /// The value's name.
        what: &'static str,
        /// What it may be.
        expected: &'static str,
    },
    /// There would be more of something than the engine can hold.
    #[error("a simulation holds at most {limit} {what}")]
    #[non_exhaustive]
    TooMany {
        /// What there would be too many of.
        what: &'static str,
        /// The most there can be.
        limit: u64,
    },
}

impl Error {
    /// Refuses a value unless it `is_valid`.
    pub(crate) fn unless(is_valid: bool, what: &'static str, expected: &'static str) -> Result<(), Error> {
        if is_valid { Ok(()) } else { Err(Error::Invalid { what, expected }) }
    }

    /// Refuses a `count` above `limit`.
    pub(crate) fn unless_within(count: usize, limit: u64, what: &'static str) -> Result<(), Error> {
        if count as u64 <= limit { Ok(()) } else { Err(Error::TooMany { what, limit }) }
    }
}
