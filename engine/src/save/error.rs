//! Why a snapshot, a replay or a command could not be read or written.

use std::io;

use super::Desync;
use crate::codec::Damage;
use crate::{Error, Rules};

/// Why a snapshot, a replay or a command could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The bytes are something else, such as a replay where a snapshot was expected.
    #[error("this is {found}, not {expected}")]
    #[non_exhaustive]
    WrongKind {
        /// What was asked for.
        expected: &'static str,
        /// What the bytes seem to be.
        found: &'static str,
    },
    /// A later release wrote it, in a format that this one does not have.
    #[error("this is format version {version}, from a newer release of throng: this one reads up to version {latest}")]
    #[non_exhaustive]
    NewerFormat {
        /// The file's version.
        version: u32,
        /// The last that this release reads.
        latest: u32,
    },
    /// A later release wrote it, under [`Rules`] with this number.
    #[error("this needs rules version {0}, from a newer release of throng: this one has up to {latest}", latest = Rules::LATEST)]
    NewerRules(u32),
    /// The bytes end early.
    #[error("the data is cut short")]
    Truncated,
    /// The bytes have been changed, as the thing named here shows.
    #[error("the data is damaged: {0} is wrong")]
    Damaged(&'static str),
}

impl From<Damage> for SaveError {
    fn from(Damage(what): Damage) -> SaveError {
        SaveError::Damaged(what)
    }
}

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
