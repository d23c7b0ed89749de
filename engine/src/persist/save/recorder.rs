//! Streams a simulation's commands and hashes to a replay.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::frame::{Frame, FrameKind};
use super::package::FileFormat;
use super::{Bookmark, SaveError, file, snapshot};
use crate::base::codec::Writer;
use crate::persist::state::{State, StateHashes};
use crate::world::terrain::Stamp;

const KEY_FRAME_TICKS: u64 = 1_000;

/// Where and how to record a replay, for [`Simulation::record`](crate::Simulation::record).
#[must_use]
pub struct Recorder {
    target: RecordingTarget,
    key_frame_ticks: u64,
    payload: Vec<u8>,
}

enum RecordingTarget {
    File(PathBuf),
    Stream(Box<dyn Write + Send>),
}

impl Recorder {
    /// Records to a file. One that is there already is replaced only once the first snapshot is on the disk.
    pub fn to_file(path: impl Into<PathBuf>) -> Recorder {
        Recorder::new(RecordingTarget::File(path.into()))
    }

    /// Records to any stream, which is flushed after each tick.
    pub fn to_writer(writer: impl Write + Send + 'static) -> Recorder {
        Recorder::new(RecordingTarget::Stream(Box::new(writer)))
    }

    /// Sets the ticks between key frames, or turns them off with 0. The default is 1,000.
    ///
    /// A key frame is a whole snapshot, made within [`step`](crate::Simulation::step). More of them make seeking quicker.
    pub fn key_frame_ticks(self, ticks: u64) -> Recorder {
        Recorder { key_frame_ticks: ticks, ..self }
    }

    /// Stores bytes of the game's, which [`Replay::payload`](crate::Replay::payload) gives back.
    pub fn payload(self, payload: impl Into<Vec<u8>>) -> Recorder {
        Recorder { payload: payload.into(), ..self }
    }

    fn new(target: RecordingTarget) -> Recorder {
        Recorder { target, key_frame_ticks: KEY_FRAME_TICKS, payload: Vec::new() }
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("key_frame_ticks", &self.key_frame_ticks).finish_non_exhaustive()
    }
}

/// A recording under way.
pub(crate) struct Recording {
    pub bookmark: Bookmark,
    /// The first failure. Nothing is written after it, so the file ends as after a crash.
    pub error: Option<SaveError>,
    sink: Sink,
    stamp: Stamp,
    written_bytes: u64,
    key_frame_ticks: u64,
    payload: Vec<u8>,
}

enum Sink {
    File(File),
    /// The lock is never contended. It makes a simulation `Sync` whatever the stream.
    Stream(Mutex<Box<dyn Write + Send>>),
}

impl Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let writer: &mut dyn Write = match self {
            Sink::File(file) => file,
            Sink::Stream(stream) => stream.get_mut().unwrap_or_else(PoisonError::into_inner),
        };
        writer.write_all(bytes).and_then(|()| writer.flush())
    }
}

impl Recording {
    pub fn start(recorder: Recorder, state: &State) -> io::Result<Recording> {
        let Recorder { target, key_frame_ticks, payload } = recorder;
        let (mut start, stamp) = (Writer::default(), Stamp::unique());
        FileFormat::REPLAY.write_signature(&mut start);
        let bookmark = Bookmark { frame: Some((stamp, start.0.len() as u64)), commands: Vec::new() };
        Frame::write(FrameKind::Key, None, &[&snapshot::encode(state, &payload)], &mut start);
        let sink = match target {
            RecordingTarget::File(path) => Sink::File(file::replace(&path, &start.0)?),
            RecordingTarget::Stream(stream) => {
                let mut sink = Sink::Stream(Mutex::new(stream));
                sink.write(&start.0).map(|()| sink)?
            }
        };
        Ok(Recording {
            bookmark,
            error: None,
            sink,
            stamp,
            written_bytes: start.0.len() as u64,
            key_frame_ticks,
            payload,
        })
    }

    /// Has a command appended, and returns what [`forget`](Self::forget) needs should it be refused.
    pub fn note(&mut self, encode: impl FnOnce(&mut Vec<u8>)) -> usize {
        let len = self.bookmark.commands.len();
        encode(&mut self.bookmark.commands);
        len
    }

    pub fn forget(&mut self, noted: usize) {
        self.bookmark.commands.truncate(noted);
    }

    pub fn end_tick(&mut self, state: &State, hashes: &StateHashes) {
        self.append_commands(FrameKind::Tick, hashes);
        if state.tick.is_multiple_of(self.key_frame_ticks) && self.error.is_none() {
            self.append(FrameKind::Key, &[&snapshot::encode(state, &[])]);
        }
    }

    /// Goes back to the bookmark of a snapshot that was just restored. From one that has none here, the replay starts anew.
    pub fn rewind(&mut self, bookmark: &Bookmark, state: &State) {
        let own = Some(bookmark).filter(|bookmark| bookmark.frame.is_some_and(|(stamp, _)| stamp == self.stamp));
        self.bookmark.copy_from(own);
        if own.is_none() {
            self.append(FrameKind::Key, &[&snapshot::encode(state, &self.payload)]);
        }
    }

    pub fn finish(mut self, hashes: &StateHashes) -> Result<(), SaveError> {
        self.append_commands(FrameKind::End, hashes);
        // After a failure too, for the ticks before it.
        let synced = if let Sink::File(file) = &self.sink { file::sync(file) } else { Ok(()) };
        self.error.map_or(synced.map_err(SaveError::Io), Err)
    }

    fn append_commands(&mut self, kind: FrameKind, hashes: &StateHashes) {
        let mut commands = std::mem::take(&mut self.bookmark.commands);
        self.append(kind, &[&commands, bytemuck::bytes_of(hashes)]);
        commands.clear();
        self.bookmark.commands = commands;
    }

    fn append(&mut self, kind: FrameKind, content: &[&[u8]]) {
        if self.error.is_some() {
            return;
        }
        let (mut frame, parent) = (Writer::default(), self.bookmark.frame.replace((self.stamp, self.written_bytes)));
        Frame::write(kind, parent.map(|(_, offset)| offset), content, &mut frame);
        self.error = self.sink.write(&frame.0).err().map(SaveError::Io);
        self.written_bytes += frame.0.len() as u64;
    }
}
