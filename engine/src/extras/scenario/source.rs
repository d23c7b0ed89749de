//! The one place that turns a file's bytes into text.

use std::io;
use std::path::{Path, PathBuf};

use super::error::{Origin, Result};
use super::storage::Storage;

/// Text whose lines all end in `\n`, and where it came from.
#[derive(Debug)]
pub(super) struct Source {
    pub text: String,
    pub origin: Origin,
    /// Where the files that it refers to are.
    #[cfg_attr(not(feature = "tiled"), expect(dead_code, reason = "only the editors' maps refer to files"))]
    pub storage: Storage,
    line_ends: std::cell::OnceCell<Vec<usize>>,
}

impl Source {
    pub fn new(text: &str, origin: Origin) -> Source {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let text = if text.contains('\r') { text.replace('\r', "\n") } else { text };
        Source { text, origin, storage: Storage::Disk, line_ends: Default::default() }
    }

    pub fn read(path: &Path) -> Result<Source> {
        Source::read_from(&Storage::Disk, path)
    }

    /// Reads UTF-8, or UTF-16 with a byte-order mark. Stray bytes become U+FFFD, which does a comment no harm.
    pub fn read_from(storage: &Storage, path: &Path) -> Result<Source> {
        let origin = Origin::file(path);
        let bytes = storage.read(path).map_err(|error| origin.error(error))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.contains('\0') {
            return Err(origin.error(io::Error::other("it is not text in UTF-8, or in UTF-16 with a byte-order mark")));
        }
        Ok(Source { storage: storage.clone(), ..Source::new(&text, origin) })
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
