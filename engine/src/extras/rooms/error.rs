//! Why a call to the router failed.

use super::ids::{ExitId, RoomId, ZoneId};
use super::limits::{MAX_ROOM_EXITS, MAX_ZONE_ROOMS};

pub(super) type Result<T, E = RoomError> = std::result::Result<T, E>;

/// Why a call to the router failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RoomError {
    /// No chain of usable exits joins the rooms.
    #[error("no route from {from} to {to}")]
    #[non_exhaustive]
    NoRoute {
        /// Where the route would start.
        from: RoomId,
        /// Where it would end.
        to: RoomId,
    },
    /// An end of the route is not marked navigable.
    #[error("{0} is not navigable")]
    NotNavigable(RoomId),
    /// The predicate refused the route's first exit.
    #[error("{0} is impassable for this actor")]
    ExitImpassable(ExitId),
    /// The actor needs an uncached search, and had one too recently.
    #[error("no uncached search for this actor before tick {until_tick}: see `Settings::search_interval_ticks`")]
    #[non_exhaustive]
    RateLimited {
        /// The first tick at which the actor may search again.
        until_tick: u64,
    },
    /// The call was refused, and changed nothing.
    #[error("invalid argument: {0}")]
    InvalidArgument(#[from] BadArgument),
    /// A saved or rebuilt table was refused, and nothing changed.
    #[error("table refused: {0}")]
    TableRefused(#[from] BadTable),
}

/// What was wrong with an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadArgument {
    /// The room was never added, or was removed.
    #[error("there is no {0}")]
    UnknownRoom(RoomId),
    /// The exit was never added, or was removed.
    #[error("there is no {0}")]
    UnknownExit(ExitId),
    /// The zone was never added.
    #[error("there is no {0}")]
    UnknownZone(ZoneId),
    /// An exit must cost something, or following cheapest exits could go round in circles.
    #[error("an exit must cost at least 1")]
    ZeroCost,
    /// A patrol needs somewhere to go.
    #[error("a patrol needs at least one room")]
    EmptyPatrol,
    /// The zone has 32,768 rooms already.
    #[error("{0} is at the limit of {MAX_ZONE_ROOMS} rooms")]
    ZoneFull(ZoneId),
    /// The room has 65,000 exits already.
    #[error("{0} is at the limit of {MAX_ROOM_EXITS} exits")]
    TooManyExits(RoomId),
}

/// What was wrong with a saved or rebuilt table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadTable {
    /// The bytes are something else.
    #[error("these bytes are not a saved room table")]
    NotATable,
    /// The end is missing.
    #[error("it is cut short")]
    Truncated,
    /// The checksum or the structure is wrong.
    #[error("it is damaged")]
    Damaged,
    /// A later release wrote it.
    #[error("it has format version {version}, which needs a newer throng")]
    #[non_exhaustive]
    NewerFormat {
        /// The version that the bytes declare.
        version: u32,
    },
    /// The zone's rooms, exits or costs are not those that the table was made for.
    #[error("it was made for another graph, or the zone has changed since")]
    OtherGraph,
}
