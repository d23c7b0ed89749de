//! Replaces a file so that a crash leaves either the old one or the new.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes `bytes` beside `path`, and renames the file once they are on the disk. It stays open for more.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<File> {
    // A symbolic link keeps leading to the save.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A device or a pipe has no content to lose, and must stay what it is.
        let mut file = File::options().write(true).open(&path)?;
        return file.write_all(bytes).map(|()| file);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let (mut file, draft) = create_beside(&path)?;
    // Some file systems have no permissions to keep.
    old.inspect(|old| drop(file.set_permissions(old.permissions())));
    let written = file.write_all(bytes).and_then(|()| file.sync_all()).and_then(|()| fs::rename(&draft, &path));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))?;
    // Makes the rename last too, where a folder can be opened.
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    drop(File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(file)
}

fn create_beside(path: &Path) -> io::Result<(File, PathBuf)> {
    let name = path.file_name().ok_or(io::Error::new(io::ErrorKind::InvalidInput, "the path names no file"))?;
    let mut attempt = 0_u64;
    loop {
        let mut draft = OsString::from(name);
        draft.push(format!(".{attempt}.tmp"));
        let draft = path.with_file_name(draft);
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return created.map(|file| (file, draft)),
        }
    }
}
