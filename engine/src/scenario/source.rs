//! The one place that turns a file's bytes into text, however an editor saved it.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::error::{Origin, Result};

/// Room for the largest map with Windows line ends.
const MAX_BYTES: u64 = 5 << 28;
/// How much is read before deciding that a file is text.
const SNIFFED_BYTES: u64 = 4096;

/// Text whose lines all end in `\n`, and where it came from.
#[derive(Debug)]
pub(super) struct Source {
    pub text: String,
    pub origin: Origin,
    line_ends: std::cell::OnceCell<Vec<usize>>,
}

impl Source {
    pub fn new(text: &str, origin: Origin) -> Source {
        // Joined files have marks in the middle, DOS ends a file with Ctrl-Z, and web pages paste no-break spaces.
        let mut text = text.trim_end_matches('\u{1a}').replace('\u{feff}', "");
        for (written, meant) in [("\r\r\n", "\n"), ("\r\n", "\n"), ("\r", "\n"), ("\u{a0}", " ")] {
            if text.contains(written) {
                text = text.replace(written, meant);
            }
        }
        Source { text, origin, line_ends: Default::default() }
    }

    pub fn read(path: &Path) -> Result<Source> {
        super::inputs::note(path);
        let origin = Origin::file(path);
        match read_text(path) {
            Ok(text) => Ok(Source::new(&text, origin)),
            Err(error) => Err(origin.error(error)),
        }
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
}

fn read_text(path: &Path) -> io::Result<String> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
    let mut file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.by_ref().take(SNIFFED_BYTES).read_to_end(&mut bytes)?;
    if decode(&bytes).contains('\0') {
        return Err(io::Error::other("it is not text in UTF-8 or UTF-16"));
    }
    file.take(MAX_BYTES).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    Ok(decode(&bytes))
}

fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
    };
    match bytes {
        [0xff, 0xfe, ..] | [1..0x80, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, ..] => utf16(u16::from_be_bytes),
        _ => match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            // Latin-1, which is what older Windows editors write for western names and comments.
            Err(_) => bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).iter().copied().map(char::from).collect(),
        },
    }
}
