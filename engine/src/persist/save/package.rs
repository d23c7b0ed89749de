//! The wrapping of a snapshot: its header, compression and checksums. A replay begins with the same signature.
//!
//! ```text
//! | magic: 8 | format: 4 | rules: 4 | body's length: 8 | blocks' length: 8 | CRC-32: 4 | blocks | CRC-32: 4 |   (in bytes)
//! '----- signature ------'
//! ```

use std::io::{self, Read};

use super::SaveError;
use crate::Rules;
use crate::base::codec::{Damage, Reader, Writer, require};

/// The body is compressed in blocks of this size, so that a false length in the header cannot claim memory.
const BLOCK_BYTES: usize = 1 << 20;

/// LZ4 cannot shrink anything by more than this factor.
const BEST_RATIO: u64 = 255;

const HEADER_BYTES: usize = SIGNATURE_BYTES + 4 + 8 + 8 + CHECKSUM_BYTES;
pub(crate) const SIGNATURE_BYTES: usize = 12;
const CHECKSUM_BYTES: usize = 4;

/// A kind of file.
#[derive(Clone, Copy)]
pub(crate) struct FileFormat {
    magic: [u8; 8],
    version: u32,
    name: &'static str,
}

impl FileFormat {
    pub const SNAPSHOT: FileFormat = FileFormat { magic: *b"THRSNAPS", version: 1, name: "a snapshot" };
    pub const REPLAY: FileFormat = FileFormat { magic: *b"THRREPLY", version: 1, name: "a replay" };

    pub fn write_signature(self, out: &mut Writer) {
        out.raw(&self.magic);
        out.raw(&[self.version]);
    }

    /// Checks the first bytes of a file, which every version will begin with.
    pub fn check_signature(self, start: &[u8]) -> Result<(), SaveError> {
        if !start.iter().zip(self.magic).all(|(&byte, magic)| byte == magic) {
            let known =
                [FileFormat::SNAPSHOT, FileFormat::REPLAY].into_iter().find(|other| start.starts_with(&other.magic));
            let found = known.map_or("a file of an unknown kind", |other| other.name);
            return Err(SaveError::WrongKind { expected: self.name, found });
        }
        let version = start.get(self.magic.len()..).and_then(<[u8]>::first_chunk).ok_or(SaveError::Truncated)?;
        match u32::from_le_bytes(*version) {
            0 => Err(SaveError::Damaged("the format version")),
            version if version > self.version => Err(SaveError::NewerFormat { version, latest: self.version }),
            _ => Ok(()),
        }
    }
}

pub(super) fn pack(rules: Rules, body: &[u8]) -> Vec<u8> {
    let mut out = Writer(vec![0; HEADER_BYTES]);
    for block in body.chunks(BLOCK_BYTES).map(lz4_flex::compress) {
        out.raw(&[block.len() as u32]);
        out.raw(&block);
    }
    let mut header = Writer::default();
    FileFormat::SNAPSHOT.write_signature(&mut header);
    header.raw(&[rules.number()]);
    header.raw(&[body.len() as u64, (out.0.len() - HEADER_BYTES) as u64]);
    append_checksum(&mut header, 0);
    out.0[..HEADER_BYTES].copy_from_slice(&header.0);
    append_checksum(&mut out, HEADER_BYTES);
    out.0
}

/// Returns the rules and the body. `source` must end with them.
pub(super) fn unpack(mut source: impl Read) -> Result<(Rules, Vec<u8>), SaveError> {
    let header = read_up_to(&mut source, HEADER_BYTES as u64)?;
    FileFormat::SNAPSHOT.check_signature(&header)?;
    if header.len() < HEADER_BYTES {
        return Err(SaveError::Truncated);
    }
    let mut fields = Reader(&checked(&header).ok_or(Damage("the header's checksum"))?[SIGNATURE_BYTES..]);
    let (rules, body_bytes, packed_bytes): (u32, u64, u64) = (fields.raw()?, fields.raw()?, fields.raw()?);
    require(rules > 0, "the rules version")?;
    let rules = Rules::from_number(rules).ok_or(SaveError::NewerRules(rules))?;
    require(body_bytes / BEST_RATIO <= packed_bytes, "the header's length")?;

    let rest_bytes = packed_bytes.saturating_add(CHECKSUM_BYTES as u64);
    let rest = read_up_to(&mut source, rest_bytes.saturating_add(1))?;
    if (rest.len() as u64) < rest_bytes {
        return Err(SaveError::Truncated);
    }
    require(rest.len() as u64 == rest_bytes, "the header's length")?;
    let (mut blocks, mut body) = (Reader(checked(&rest).ok_or(Damage("the checksum"))?), Vec::new());
    while (body.len() as u64) < body_bytes {
        let (start, len) = (body.len(), (body_bytes - body.len() as u64).min(BLOCK_BYTES as u64) as usize);
        let block = blocks.raw::<u32>().and_then(|len| blocks.slice(len as usize))?;
        body.resize(start + len, 0);
        let unpacked = lz4_flex::decompress_into(block, &mut body[start..]);
        require(unpacked.is_ok_and(|unpacked| unpacked == len), "a compressed block")?;
    }
    blocks.finish()?;
    Ok((rules, body))
}

/// Memory grows with what arrives, whatever `limit` is.
pub(crate) fn read_up_to(source: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

/// Adds the CRC-32 of what was written from `start` on.
pub(super) fn append_checksum(out: &mut Writer, start: usize) {
    out.raw(&[crc32fast::hash(&out.0[start..])]);
}

/// The bytes before a CRC-32, if it is theirs.
pub(super) fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content)
}
