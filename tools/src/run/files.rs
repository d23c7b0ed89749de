//! The files that a run writes. All are checked before any is changed, so that a wrong path costs nothing.
//!
//! Only the file system knows whether two names mean one file: think of hard links, or of names that differ in case.
//! So each output is opened, and compared by identity. One that does not exist is created for that, and removed again.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use throng::scenario::Options;

const BUFFER_BYTES: usize = 1 << 18;

/// The outputs that the options ask for.
#[derive(Debug, Default)]
pub struct OutputFiles {
    pub save: Option<OutputFile>,
    pub record: Option<OutputFile>,
    pub trace: Option<OutputFile>,
    pub poses: Option<OutputFile>,
    pub gif: Option<OutputFile>,
    pub png: Option<OutputFile>,
}

/// A file that is known to be writable, and still has its old content.
#[derive(Debug)]
pub struct OutputFile {
    pub path: PathBuf,
    /// A pipe, a device or a standard stream. It stays open, since closing a pipe ends its reader.
    stream: Option<File>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WriteMode {
    InPlace,
    /// To a new file in the same folder, which then takes the name.
    Beside,
}

impl OutputFiles {
    /// Refuses an output that cannot be written, or that is the same file as an input or another output.
    pub fn claim<'a>(options: &'a Options, inputs: impl Iterator<Item = &'a Path>) -> Result<OutputFiles> {
        let mut claims = Claims::default();
        inputs.for_each(|path| claims.protect(path));
        // Saving over the snapshot that was loaded is what a game does too.
        let save = claims.claim(&options.save, WriteMode::Beside)?;
        options.load.iter().for_each(|path| claims.protect(path));
        Ok(OutputFiles {
            save,
            record: claims.claim(&options.record, WriteMode::Beside)?,
            trace: claims.claim(&options.trace, WriteMode::InPlace)?,
            poses: claims.claim(&options.poses, WriteMode::InPlace)?,
            gif: claims.claim(&options.gif, WriteMode::InPlace)?,
            png: claims.claim(&options.png, WriteMode::InPlace)?,
        })
    }
}

impl OutputFile {
    /// Empties the file, and hands it over.
    pub fn create(&mut self) -> io::Result<BufWriter<File>> {
        let file = self.stream.take().map_or_else(|| File::create(&self.path), Ok)?;
        Ok(BufWriter::with_capacity(BUFFER_BYTES, file))
    }

    /// What to say before the cause of a failure.
    pub fn cannot_write(&self) -> String {
        cannot_write(&self.path)
    }
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write the file", path.display())
}

#[derive(Default)]
struct Claims<'a> {
    in_use: Vec<(Handle, &'a Path)>,
    placeholders: Vec<PathBuf>,
}

impl<'a> Claims<'a> {
    fn protect(&mut self, path: &'a Path) {
        // Opening a pipe again would wait for a writer.
        if path.is_file() {
            self.in_use.extend(Handle::from_path(path).map(|file| (file, path)));
        }
    }

    fn claim(&mut self, path: &'a Option<PathBuf>, writing: WriteMode) -> Result<Option<OutputFile>> {
        let Some(path) = path else { return Ok(None) };
        let stream = self.check(path, writing).with_context(|| cannot_write(path))?;
        Ok(Some(OutputFile { path: path.clone(), stream }))
    }

    /// Returns the file if it is a [stream](OutputFile::stream).
    fn check(&mut self, path: &'a Path, writing: WriteMode) -> Result<Option<File>> {
        let folder =
            || real_path(path).and_then(|real| Some(real.parent()?.to_owned())).context("its folder does not exist");
        ensure!(!path.is_dir(), "it is a folder");
        let old = fs::metadata(path).ok();
        let is_read_only = old.as_ref().is_some_and(|old| old.is_file() && old.permissions().readonly());
        ensure!(!is_read_only, "it is read-only");

        let opened = File::options().write(true).create(true).truncate(false).open(path);
        let mut file = opened.or_else(|error| folder().and(Err(error.into())))?;
        if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            // A device that takes no data says so even to an empty write.
            let _ = file.write(&[])?;
            return Ok(Some(file));
        }
        self.placeholders.extend(real_path(path).filter(|_| old.is_none()));
        let file = Handle::from_file(file)?;
        if let Some((_, other)) = self.in_use.iter().find(|(other, _)| *other == file) {
            bail!("this run already uses the file as {}, and will not write over it", other.display());
        }
        let standard = [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == file);
        self.in_use.push((file, path));
        if let Some(stream) = standard {
            ensure!(writing == WriteMode::InPlace, "standard output or standard error goes to it too");
            // At a position of its own, it would be written over by what is printed.
            return Ok(Some(stream.as_file().try_clone()?));
        }
        if writing == WriteMode::Beside || old.is_none() {
            // The folder must take a new file, and have room.
            tempfile::tempfile_in(folder()?)?.write_all(&[0])?;
        }
        Ok(None)
    }
}

impl Drop for Claims<'_> {
    fn drop(&mut self) {
        self.in_use.clear();
        // Another program may have saved to one meanwhile.
        for path in self.placeholders.iter().filter(|path| fs::metadata(path).is_ok_and(|it| it.len() == 0)) {
            drop(fs::remove_file(path));
        }
    }
}

/// Where a file is or would be, if its folder exists.
fn real_path(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(path.parent()?).ok().filter(|folder| folder.is_dir())?.join(path.file_name()?))
    })
}
