//! Where a snapshot stands in a recording, so that a rollback need not write the whole state.

use crate::world::terrain::Stamp;

/// A place in a recording, which a snapshot keeps so that the recording can go back to it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bookmark {
    /// The recording, and the offset of the frame that the next one follows.
    pub(super) frame: Option<(Stamp, u64)>,
    /// The commands since that frame.
    pub(super) commands: Vec<u8>,
}

impl Bookmark {
    pub fn copy_from(&mut self, other: Option<&Bookmark>) {
        self.frame = other.and_then(|other| other.frame);
        self.commands.clear();
        self.commands.extend(other.into_iter().flat_map(|other| &other.commands));
    }
}
