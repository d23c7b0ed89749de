//! The state as one value, its hashes, and its files.

pub(crate) mod replay;
pub(crate) mod save;
pub(crate) mod state;
