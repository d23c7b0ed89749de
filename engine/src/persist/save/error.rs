//! Why a snapshot, a replay or a command could not be read or written.

use std::io;

use crate::Rules;
use crate::base::codec::Damage;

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
    /// No command of this release begins with this byte.
    #[error("command {0} is unknown: it is from a newer release of throng, or the data is damaged")]
    UnknownCommand(u8),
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
