//! Snapshots and recordings. `docs/formats.md` gives their bytes.

mod error;
mod file;
pub(crate) mod frame;
pub(crate) mod package;
mod recorder;
mod snapshot;

pub use error::SaveError;
pub use recorder::Recorder;
pub(crate) use recorder::{Mark, Recording};
pub use snapshot::Snapshot;
