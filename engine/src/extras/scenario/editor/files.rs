//! The other files that a map refers to.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::extras::scenario::error::Result;
use crate::extras::scenario::source::Source;
use crate::extras::scenario::storage::Storage;

/// Reads a file that a map refers to, and adds it to `files`.
pub(super) fn open(storage: &Storage, path: &Path, files: &mut Vec<PathBuf>) -> Result<Source> {
    let source = Source::read_from(storage, path)?;
    if !files.iter().any(|file| file == path) {
        files.push(path.to_owned());
    }
    Ok(source)
}

pub(super) fn in_other_file(error: impl Display) -> String {
    format!("in a file that it uses: {error}")
}
