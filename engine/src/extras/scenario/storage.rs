//! Where files are read from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// Room for the largest map with Windows line ends.
const MAX_BYTES: u64 = 5 << 28;

#[derive(Clone, Debug, Default)]
pub(super) enum Storage {
    #[default]
    Disk,
    /// Files that the game has fetched, by their paths without `.` and `..`.
    Memory(Arc<BTreeMap<PathBuf, Vec<u8>>>),
}

impl Storage {
    pub fn in_memory(files: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Storage {
        Storage::Memory(Arc::new(files.map(|(path, bytes)| (normalised(&path), bytes)).collect()))
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Storage::Memory(files) = self else { return read_disk(path) };
        // Files that are dropped on a page have lost their folders.
        let found = files.get(&normalised(path)).or_else(|| files.get(Path::new(path.file_name()?)));
        found.cloned().ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it is not among the files given"))
    }

    /// The files in memory that have this extension, or `None` if the disk has to be searched.
    #[cfg(feature = "tiled")]
    pub fn given(&self, extension: &str) -> Option<Vec<PathBuf>> {
        let Storage::Memory(files) = self else { return None };
        Some(files.keys().filter(|path| path.extension().is_some_and(|it| it == extension)).cloned().collect())
    }
}

fn normalised(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components().filter(|&part| part != Component::CurDir) {
        if part != Component::ParentDir || parts.pop_if(|last| matches!(last, Component::Normal(_))).is_none() {
            parts.push(part);
        }
    }
    parts.into_iter().collect()
}

fn read_disk(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length until it has been read.
    if file.metadata()?.len() > MAX_BYTES || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}
