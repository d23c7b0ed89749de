//! The wrappings of snapshots and replays, written from `docs/formats.md`. They put forgeries behind valid checksums.

/// The bytes of a snapshot's header.
pub const HEADER_BYTES: usize = 36;

/// The bytes of the magic and the format version.
pub const SIGNATURE_BYTES: usize = 12;

const FRAME_HEADER_BYTES: usize = 21;
const BLOCK_BYTES: usize = 1 << 20;

/// `bytes` and their CRC-32.
pub fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

/// A snapshot's header.
pub fn header(version: u32, rules: u32, body_bytes: u64, packed_bytes: u64) -> Vec<u8> {
    let (versions, lengths) =
        ([version, rules].map(u32::to_le_bytes), [body_bytes, packed_bytes].map(u64::to_le_bytes));
    sealed(&[b"THRSNAPS", versions.as_flattened(), lengths.as_flattened()].concat())
}

/// A snapshot with this body.
pub fn pack(rules: throng::Rules, body: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for block in body.chunks(BLOCK_BYTES).map(lz4_flex::compress) {
        packed.extend((block.len() as u32).to_le_bytes());
        packed.extend(block);
    }
    [header(1, rules.number(), body.len() as u64, packed.len() as u64), sealed(&packed)].concat()
}

/// The body of a sound snapshot.
pub fn unpack(snapshot: &[u8]) -> Vec<u8> {
    let (mut blocks, mut body) = (&snapshot[HEADER_BYTES..snapshot.len() - 4], Vec::new());
    while let Some((len, rest)) = blocks.split_first_chunk() {
        let (block, rest) = rest.split_at(u32::from_le_bytes(*len) as usize);
        body.extend(lz4_flex::decompress(block, BLOCK_BYTES).unwrap());
        blocks = rest;
    }
    body
}

/// One frame of a replay.
#[derive(Clone, Debug)]
pub struct Frame {
    /// 0 for a key frame, 1 for a tick, and 2 for the end.
    pub kind: u8,
    /// The index of the frame that it follows.
    pub parent: Option<usize>,
    /// A snapshot, or commands and hashes.
    pub content: Vec<u8>,
}

impl Frame {
    /// The commands before the hashes. A key frame has none.
    pub fn commands(&self) -> &[u8] {
        if self.kind == 0 { &[] } else { &self.content[..self.content.len() - 8 * (throng::StatePart::ALL.len() + 2)] }
    }
}

/// The frames of a sound replay.
pub fn frames(replay: &[u8]) -> Vec<Frame> {
    let (mut frames, mut offsets, mut offset) = (Vec::new(), Vec::new(), SIGNATURE_BYTES);
    while offset < replay.len() {
        let [parent, len] = [1, 9].map(|at| u64::from_le_bytes(*replay[offset + at..].first_chunk().unwrap()) as usize);
        let content = replay[offset + FRAME_HEADER_BYTES..][..len].to_vec();
        frames.push(Frame { kind: replay[offset], parent: offsets.binary_search(&parent).ok(), content });
        offsets.push(offset);
        offset += FRAME_HEADER_BYTES + len + 4;
    }
    frames
}

/// A replay with these frames.
pub fn join(frames: &[Frame]) -> Vec<u8> {
    let (mut replay, mut offsets) = ([&b"THRREPLY"[..], &1_u32.to_le_bytes()].concat(), Vec::new());
    for Frame { kind, parent, content } in frames {
        let parent = parent.map_or(0, |index| offsets.get(index).copied().unwrap_or(1));
        offsets.push(replay.len() as u64);
        replay
            .extend(sealed(&[&[*kind], [parent, content.len() as u64].map(u64::to_le_bytes).as_flattened()].concat()));
        replay.extend(sealed(content));
    }
    replay
}
