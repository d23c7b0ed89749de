//! The one place that turns a file's bytes into text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::error::{Origin, Result};

/// Room for the largest map with Windows line ends.
const MAX_BYTES: u64 = 5 << 28;

/// Text whose lines all end in `\n`, and where it came from.
#[derive(Debug)]
pub(super) struct Source {
    pub text: String,
    pub origin: Origin,
    line_ends: std::cell::OnceCell<Vec<usize>>,
}

impl Source {
    pub fn new(text: &str, origin: Origin) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text = if text.contains('\r') { text.replace('\r', "\n") } else { text };
        Source { text, origin, line_ends: Default::default() }
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark. Stray bytes become U+FFFD, which does a comment no harm.
    pub fn read(path: &Path) -> Result<Source> {
        let origin = Origin::file(path);
        let bytes = read_bytes(path).map_err(|error| origin.error(error))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.contains('\0') {
            return Err(origin.error(io::Error::other("it is not text in UTF-8, or in UTF-16 with a byte-order mark")));
        }
        Ok(Source::new(&text, origin))
    }

    /// The lines that are not blank, trimmed, each after its number.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        (1..).zip(self.text.split('\n').map(str::trim)).filter(|(_, line)| !line.is_empty())
    }

    /// The line that holds a byte of the text.
    pub fn origin_of(&self, offset: usize) -> Origin {
        let ends = self.line_ends.get_or_init(|| self.text.match_indices('\n').map(|(end, _)| end).collect());
        self.origin.at_line(1 + ends.partition_point(|&end| end < offset))
    }

    /// A path that the text gives relative to its own file. Windows' separators work everywhere.
    pub fn path_to(&self, relative: &str) -> PathBuf {
        let folder = self.origin.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        if cfg!(windows) { folder.join(relative) } else { folder.join(relative.replace('\\', "/")) }
    }
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length until it has been read.
    if file.metadata()?.len() > MAX_BYTES || file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}
