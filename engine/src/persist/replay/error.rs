//! Why a replay cannot go on.

use super::Desync;
use crate::{Error, SaveError};

/// Why a [`Replay`](super::Replay) cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] SaveError),
    /// The simulation has left the recorded course.
    #[error(transparent)]
    Desync(#[from] Desync),
    /// The simulation refused a command that the recorded one took.
    #[error("a command after tick {tick} was refused: {source}")]
    #[non_exhaustive]
    Refused {
        /// The last tick before the command.
        tick: u64,
        /// Why it was refused.
        source: Error,
    },
    /// The replay does not hold the tick that was asked for.
    #[error("tick {tick} is not in the replay, which goes from tick {first} to {last}")]
    #[non_exhaustive]
    NoSuchTick {
        /// The tick that was asked for.
        tick: u64,
        /// The replay's first tick.
        first: u64,
        /// Its last.
        last: u64,
    },
}
