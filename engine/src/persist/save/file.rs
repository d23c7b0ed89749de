//! Replaces a file so that a crash leaves either the old one or the new.
//!
//! The new bytes go to a draft in the same folder, which is then renamed. Its writer holds a lock on the draft, and the
//! system releases that when a process dies. So a draft that can be locked was left by a crash, and the next save into
//! that folder removes it.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Write};
use std::iter;
use std::path::{Path, PathBuf};

/// More than any system follows in one path.
const MOST_LINKS: usize = 64;

/// Puts `bytes` at `path` once they are on the disk. The file stays open for more.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let permissions = match fs::metadata(path) {
        // A device or a pipe has no content to lose, and must stay what it is.
        Ok(old) if !old.is_file() => {
            let mut file = File::options().write(true).open(path)?;
            return file.write_all(bytes).map(|()| file);
        }
        Ok(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(old) => Some(old.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let path = follow_links(path);
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // First, since the new save may need their space.
    remove_abandoned_drafts(folder);
    let (mut file, draft) = create_draft(folder)?;
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to keep.
        drop(file.set_permissions(permissions));
    }
    let written = file.write_all(bytes).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, &path));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))?;
    // On Windows the lock would keep readers out of a recording.
    drop(file.unlock());
    // Makes the rename last too, where a folder can be opened.
    drop(File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(file)
}

/// Waits until all that was written to a file is on the disk. A device or a pipe has none.
pub(super) fn sync(file: &File) -> io::Result<()> {
    if file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
}

/// A symbolic link keeps leading to the save, even if that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().expect("the path itself is the first")
}

fn draft_name(number: u64) -> String {
    format!("throng-draft-{number:016x}.tmp")
}

fn is_draft_name(name: &str) -> bool {
    let number = name.rsplit(['-', '.']).nth(1).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    number.is_some_and(|number| draft_name(number) == name)
}

fn create_draft(folder: &Path) -> io::Result<(File, PathBuf)> {
    loop {
        let draft = folder.join(draft_name(RandomState::new().hash_one(())));
        let file = match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            created => created?,
        };
        // Where the file system has no locks, no draft is ever taken for abandoned.
        drop(file.lock());
        // Another save may have removed it just before the lock was taken.
        if draft.try_exists()? {
            return Ok((file, draft));
        }
    }
}

/// A draft that cannot be removed is no reason to fail a save.
fn remove_abandoned_drafts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft_name)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(draft) = File::options().write(true).open(entry.path())
            && draft.try_lock().is_ok()
        {
            drop(fs::remove_file(entry.path()));
        }
    }
}
