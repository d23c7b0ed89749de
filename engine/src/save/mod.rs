//! Snapshots and replays. `docs/formats.md` gives their bytes.

mod desync;
mod error;
mod file;
mod frame;
mod package;
mod recorder;
mod replay;
mod snapshot;
mod timeline;

pub use desync::Desync;
pub use error::{ReplayError, SaveError};
pub use recorder::Recorder;
pub(crate) use recorder::{Mark, Recording};
pub use replay::Replay;
pub use snapshot::Snapshot;
pub use timeline::ReplayEnd;
