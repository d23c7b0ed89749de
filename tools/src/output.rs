//! Writing that fails with a message instead of a panic.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const BUFFER_BYTES: usize = 1 << 18;

/// Prints a line on standard output, which may be a closed pipe.
pub fn print_line(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{text}").and_then(|()| stdout.flush()).context("cannot write to standard output")
}

/// Prints a remark on standard error. Losing it is no failure.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "note: {text}");
}

/// Prints a warning on standard error. Losing it is no failure.
pub fn warn(text: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {text}");
}

/// Prints an error on standard error. Losing it is no further failure.
pub fn error(text: impl Display) {
    let _ = writeln!(io::stderr(), "error: {text}");
}

/// A file that is known to be writable. Its old content stays until writing begins.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    file: File,
}

impl OutputFile {
    /// Opens `path`, unless it is one of the files `in_use`.
    pub fn claim(path: &Path, in_use: &[&Path]) -> Result<OutputFile> {
        check_unused(path, in_use)?;
        let file = File::options().write(true).create(true).truncate(false).open(path);
        Ok(OutputFile { file: file.with_context(|| cannot_write(path))?, path: path.to_owned() })
    }

    /// Empties the file and hands it over. Its errors name the file.
    pub fn begin(self) -> io::Result<BufWriter<OutputFile>> {
        // Pipes and devices cannot be truncated.
        if self.file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            self.file.set_len(0).map_err(|error| self.named(&error))?;
        }
        Ok(BufWriter::with_capacity(BUFFER_BYTES, self))
    }

    fn named(&self, error: &io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.path)))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(&error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.named(&error))
    }
}

/// Refuses to write to one of the files `in_use`, whether or not that exists yet.
pub fn check_unused(path: &Path, in_use: &[&Path]) -> Result<()> {
    let is_device = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
    let clashes =
        real_path(path).is_some_and(|real| in_use.iter().any(|other| real_path(other).as_ref() == Some(&real)));
    ensure!(is_device || !clashes, "{}: this run already uses the file, and will not write over it", path.display());
    Ok(())
}

/// Where a file is or would be, if its folder exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        Some(fs::canonicalize(path.parent()?).ok().filter(|folder| folder.is_dir())?.join(path.file_name()?))
    })
}

pub fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write the file", path.display())
}
