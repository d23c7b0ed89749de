//! Snapshots and recordings. `docs/formats.md` gives their bytes.

mod bookmark;
mod error;
mod file;
pub(crate) mod frame;
pub(crate) mod package;
mod recorder;
mod snapshot;

pub(crate) use bookmark::Bookmark;
pub use error::SaveError;
pub use recorder::Recorder;
pub(crate) use recorder::Recording;
pub use snapshot::Snapshot;
