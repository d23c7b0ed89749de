//! The pieces of a replay file.
//!
//! Each frame names the one that it follows. A rollback thus takes nothing back: the next frame follows an earlier one,
//! and the replay is the line that leads to the last frame in the file.
//!
//! ```text
//! | kind: 1 | parent's offset: 8 | length: 8 | CRC-32: 4 | content | CRC-32: 4 |   (in bytes)
//! ```

use std::io::{self, Read};

use super::package::{append_checksum, checked, read_up_to};
use crate::base::codec::{Reader, Writer};

/// The kind, the parent, the content's length, and their checksum.
const HEADER_BYTES: u64 = 1 + 8 + 8 + CHECKSUM_BYTES;
const CHECKSUM_BYTES: u64 = 4;

/// Its number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FrameKind {
    /// A snapshot.
    Key = 0,
    /// The commands before a tick, and the hashes after it.
    Tick = 1,
    /// The commands after the last tick, and the hashes after those.
    End = 2,
}

#[derive(Debug)]
pub(crate) struct Frame {
    pub kind: FrameKind,
    /// The offset in the file of the frame that it follows. Only a key frame can have none.
    pub parent: Option<u64>,
    pub content: Vec<u8>,
}

/// Why there is no frame at an offset.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FrameFlaw {
    CutShort,
    /// Something is wrong within so many bytes.
    Damaged(u64),
}

impl Frame {
    pub fn write(kind: FrameKind, parent: Option<u64>, content: &[&[u8]], out: &mut Writer) {
        let start = out.0.len();
        out.raw(&[kind as u8]);
        out.raw(&[parent.unwrap_or(0), content.iter().map(|part| part.len() as u64).sum()]);
        append_checksum(out, start);
        let start = out.0.len();
        content.iter().for_each(|part| out.raw(part));
        append_checksum(out, start);
    }

    pub fn read(mut source: impl Read) -> io::Result<Result<Frame, FrameFlaw>> {
        let header = read_up_to(&mut source, HEADER_BYTES)?;
        if (header.len() as u64) < HEADER_BYTES {
            return Ok(Err(FrameFlaw::CutShort));
        }
        let parse = |mut fields: Reader<'_>| {
            let kind = *[FrameKind::Key, FrameKind::Tick, FrameKind::End].get(usize::from(fields.raw::<u8>().ok()?))?;
            fields.raw::<[u64; 2]>().ok().map(|[parent, len]| (kind, parent, len.saturating_add(CHECKSUM_BYTES)))
        };
        let Some((kind, parent, rest_bytes)) = checked(&header).map(Reader).and_then(parse) else {
            return Ok(Err(FrameFlaw::Damaged(HEADER_BYTES)));
        };
        let mut content = read_up_to(&mut source, rest_bytes)?;
        if (content.len() as u64) < rest_bytes {
            return Ok(Err(FrameFlaw::CutShort));
        }
        let Some(len) = checked(&content).map(<[u8]>::len) else {
            return Ok(Err(FrameFlaw::Damaged(HEADER_BYTES + rest_bytes)));
        };
        content.truncate(len);
        Ok(Ok(Frame { kind, parent: Some(parent).filter(|&offset| offset != 0), content }))
    }

    pub fn size_in_file(&self) -> u64 {
        HEADER_BYTES + self.content.len() as u64 + CHECKSUM_BYTES
    }
}
