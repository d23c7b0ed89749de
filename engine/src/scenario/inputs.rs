//! Lists the files that a scenario is read from, so that a program can keep its outputs off them.
//!
//! Maps refer to further files from deep within their readers. Noting each where it is opened misses none.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

thread_local! {
    static NOTED: RefCell<Option<Vec<PathBuf>>> = const { RefCell::new(None) };
}

/// Runs `read`, and returns the files that it noted on this thread.
pub(super) fn collect<R>(read: impl FnOnce() -> R) -> (R, Vec<PathBuf>) {
    let outer = NOTED.replace(Some(Vec::new()));
    (read(), NOTED.replace(outer).unwrap_or_default())
}

pub(super) fn note(path: &Path) {
    NOTED.with_borrow_mut(|noted| noted.iter_mut().for_each(|files| files.push(path.to_owned())));
}
