//! Finds the frames of a replay file that make up the game as it was finally played.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use crate::SaveError;
use crate::base::codec::require;
use crate::persist::save::frame::{Frame, FrameFlaw, FrameKind};
use crate::persist::save::package::{FileFormat, SIGNATURE_BYTES, read_up_to};
use crate::persist::state::StateHashes;

/// How a replay's file ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReplayEnd {
    /// The recording was finished.
    Complete,
    /// It breaks off, as after a crash. The replay holds every whole tick before that.
    CutShort,
    /// Some bytes have been changed. The replay holds every tick before them.
    #[non_exhaustive]
    Damaged {
        /// Where in the file the first bad frame begins.
        offset: u64,
    },
}

/// The commands up to some moment, and the hashes then.
#[derive(Clone, Copy, Debug)]
pub(super) struct TickFrame {
    pub offset: u64,
    pub hashes: StateHashes,
}

#[derive(Debug)]
pub(super) struct Timeline {
    /// How many ticks come before each key frame, and its offset. The first has none before it.
    pub keys: Vec<(usize, u64)>,
    pub ticks: Vec<TickFrame>,
    /// What followed the last tick, if the recording was finished.
    pub closing: Option<TickFrame>,
    pub end: ReplayEnd,
}

/// A sound frame, on the final line or on one that was rolled back.
struct ScannedFrame {
    offset: u64,
    kind: FrameKind,
    parent: Option<usize>,
    hashes: Option<StateHashes>,
}

impl Timeline {
    pub fn read(source: &mut (impl Read + Seek)) -> Result<Timeline, SaveError> {
        source.rewind()?;
        let mut source = BufReader::new(source);
        FileFormat::REPLAY.check_signature(&read_up_to(&mut source, SIGNATURE_BYTES as u64)?)?;
        let (nodes, end) = scan(&mut source)?;
        if nodes.is_empty() {
            return Err(if end == ReplayEnd::CutShort {
                SaveError::Truncated
            } else {
                SaveError::Damaged("the first frame")
            });
        }
        let line: Vec<_> = std::iter::successors(nodes.last(), |node| node.parent.map(|index| &nodes[index])).collect();
        let mut timeline = Timeline { keys: Vec::new(), ticks: Vec::new(), closing: None, end };
        for &ScannedFrame { offset, kind, hashes, .. } in line.into_iter().rev() {
            match hashes.map(|hashes| TickFrame { offset, hashes }) {
                None => timeline.keys.push((timeline.ticks.len(), offset)),
                Some(entry) if kind == FrameKind::Tick => timeline.ticks.push(entry),
                closing => timeline.closing = closing,
            }
        }
        Ok(timeline)
    }
}

fn scan(source: &mut (impl BufRead + Seek)) -> Result<(Vec<ScannedFrame>, ReplayEnd), SaveError> {
    let (mut nodes, mut offset) = (Vec::new(), SIGNATURE_BYTES as u64);
    loop {
        let frame = match Frame::read(&mut *source)? {
            Ok(frame) => frame,
            Err(FrameFlaw::Damaged(len)) if !is_blank_from(source, offset + len - TORN_BYTES)? => {
                return Ok((nodes, ReplayEnd::Damaged { offset }));
            }
            Err(_) => return Ok((nodes, ReplayEnd::CutShort)),
        };
        nodes.push(ScannedFrame::new(&frame, offset, &nodes)?);
        offset += frame.size_in_file();
        if frame.kind == FrameKind::End {
            return Ok((
                nodes,
                if source.fill_buf()?.is_empty() { ReplayEnd::Complete } else { ReplayEnd::Damaged { offset } },
            ));
        }
    }
}

/// After a power cut, a file may end in zeros. A bad frame counts as torn if they cover so many of its bytes.
const TORN_BYTES: u64 = 4;

fn is_blank_from(source: &mut (impl BufRead + Seek), offset: u64) -> Result<bool, SaveError> {
    source.seek(SeekFrom::Start(offset))?;
    Ok(source.bytes().find(|byte| !matches!(byte, Ok(0))).transpose()?.is_none())
}

impl ScannedFrame {
    fn new(frame: &Frame, offset: u64, earlier: &[ScannedFrame]) -> Result<ScannedFrame, SaveError> {
        let find = |parent| earlier.binary_search_by_key(&parent, |node| node.offset);
        let parent = frame.parent.map(find).transpose().map_err(|_| SaveError::Damaged("a frame's parent"))?;
        require(parent.is_some() || frame.kind == FrameKind::Key, "a frame's parent")?;
        let hashes = (frame.kind != FrameKind::Key).then(|| split_hashes(&frame.content)).transpose()?;
        Ok(ScannedFrame { offset, kind: frame.kind, parent, hashes: hashes.map(|(_, hashes)| hashes) })
    }
}

/// The commands and the hashes in a frame that is no key frame.
pub(super) fn split_hashes(content: &[u8]) -> Result<(&[u8], StateHashes), SaveError> {
    let (commands, hashes) =
        content.split_last_chunk::<{ size_of::<StateHashes>() }>().ok_or(SaveError::Damaged("a frame's length"))?;
    Ok((commands, bytemuck::pod_read_unaligned(hashes)))
}
