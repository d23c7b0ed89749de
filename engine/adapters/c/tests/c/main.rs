//! Tests the libraries as their users would: from C, C++ and C#.

mod bindings;
mod build_folder;
mod programs;
mod sweep;

use std::path::{Path, PathBuf};

/// A file of this package.
fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}
