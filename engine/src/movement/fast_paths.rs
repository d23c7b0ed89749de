//! Lets a test turn a fast path off, so that the plain code beside it does all the work.

use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FastPath {
    VectorProposal,
    FastChain,
}

thread_local! {
    static TURNED_OFF: Cell<Option<FastPath>> = const { Cell::new(None) };
}

impl FastPath {
    pub fn is_on(self) -> bool {
        TURNED_OFF.get() != Some(self)
    }

    /// Runs `work` without this fast path. That holds on this thread only, so `work` needs the serial executor.
    pub fn without<T>(self, work: impl FnOnce() -> T) -> T {
        TURNED_OFF.set(Some(self));
        let result = work();
        TURNED_OFF.set(None);
        result
    }
}
