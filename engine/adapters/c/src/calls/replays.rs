//! Records replays, and plays them.

use std::ffi::c_char;
use std::io::Cursor;

use bytemuck::NoUninit;
use throng::{AgentId, Recorder, Replay, ReplayEnd, Simulation};

use super::machine::share_threads;
use super::tick::PARTS;
use crate::failure::{Failure, ThrongResult, guard};
use crate::handles::{self, find, query};
use crate::raw::{In, Out};
use crate::values::{THRONG_NO_ID, ThrongSim};

/// A recording that is being played. To read its world, give it to a call in place of a simulation.
pub type ThrongReplay = u64;

/// How a recording ends. It holds every whole tick before that.
#[repr(u32)]
#[derive(Clone, Copy, NoUninit)]
pub enum ThrongReplayEnd {
    Complete = 0,
    /// As after a crash.
    CutShort = 1,
    Damaged = 2,
}

/// What a replay holds.
#[repr(C)]
#[derive(Clone, Copy, NoUninit)]
pub struct ThrongReplayInfo {
    /// `sizeof(ThrongReplayInfo)`, which the caller sets.
    pub struct_size: u32,
    pub end: ThrongReplayEnd,
    pub first_tick: u64,
    pub last_tick: u64,
}

/// Where two replays part.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ThrongDesync {
    /// The first tick after which they differ.
    pub tick: u64,
    /// Bit `1 << part` for each `ThrongPart` that differs then. Zero if they never do.
    pub parts: u32,
    /// The lowest agent that differs, or `THRONG_NO_ID`.
    pub agent: u32,
}

/// Starts a replay: a snapshot now, and then every command and each tick's hashes. Key frames make seeking quicker:
/// one in 1,000 ticks is usual, and 0 is none. The payload is the game's own.
#[unsafe(no_mangle)]
pub extern "C" fn throng_record(
    sim: ThrongSim,
    path: In<c_char>,
    key_frame_ticks: u64,
    payload: In<u8>,
    payload_size: u32,
) -> ThrongResult {
    guard(|| {
        let (path, payload) = (path.text("path")?, payload.items(payload_size, "payload")?.collect::<Vec<_>>());
        let recorder = Recorder::to_file(&path).key_frame_ticks(key_frame_ticks).payload(payload);
        find(sim)?.write(|sim: &mut Simulation| sim.record(recorder).map_err(|error| Failure::about(&path, error)))
    })
}

/// Fails if the recording has broken off, as on a full disk. The simulation goes on regardless.
#[unsafe(no_mangle)]
pub extern "C" fn throng_check_recording(sim: ThrongSim) -> ThrongResult {
    guard(|| query(sim, |sim| sim.recording_error().map_or(Ok(()), |error| Err(error.into()))))
}

/// Finishes the recording, if there is one, and waits until it is on the disk. `throng_destroy` does so too, and tells
/// of no error.
#[unsafe(no_mangle)]
pub extern "C" fn throng_stop_recording(sim: ThrongSim) -> ThrongResult {
    guard(|| find(sim)?.write(|sim: &mut Simulation| Ok(sim.stop_recording()?)))
}

/// Opens a file at its first tick.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_open(path: In<c_char>, replay: Out<ThrongReplay>) -> ThrongResult {
    guard(|| {
        let (path, replay) = (path.text("path")?, replay.slot("replay")?);
        let mut opened = Replay::open(&path).map_err(|error| Failure::about(&path, error))?;
        share_threads(opened.simulation_mut()).map(|()| replay.set(handles::insert(opened)))
    })
}

/// The same from a file's bytes, which are copied.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_from_bytes(bytes: In<u8>, size: u32, replay: Out<ThrongReplay>) -> ThrongResult {
    guard(|| {
        let (bytes, replay) = (bytes.items(size, "bytes")?.collect::<Vec<_>>(), replay.slot("replay")?);
        let mut opened = Replay::from_reader(Cursor::new(bytes))?;
        share_threads(opened.simulation_mut()).map(|()| replay.set(handles::insert(opened)))
    })
}

/// Reads which ticks a replay holds.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_info(replay: ThrongReplay, info: Out<ThrongReplayInfo>) -> ThrongResult {
    guard(|| {
        find(replay)?.read(|replay: &Replay| {
            let end = match replay.end() {
                ReplayEnd::Complete => ThrongReplayEnd::Complete,
                ReplayEnd::CutShort => ThrongReplayEnd::CutShort,
                _ => ThrongReplayEnd::Damaged,
            };
            let (first_tick, last_tick) = (replay.first_tick(), replay.last_tick());
            info.set_growable(ThrongReplayInfo { struct_size: 0, end, first_tick, last_tick }, "info")
        })
    })
}

/// Lists the bytes that were given to `throng_record`.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_payload(
    replay: ThrongReplay,
    bytes: Out<u8>,
    capacity: u32,
    count: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let bytes = bytes.list(capacity, count, "bytes")?;
        find(replay)?.read(|replay: &Replay| bytes.fill(replay.payload().iter().copied()))
    })
}

/// Gives the next tick's commands, runs it, and checks its hashes. After the last tick, `has_stepped` is 0.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_step(replay: ThrongReplay, has_stepped: Out<u8>) -> ThrongResult {
    guard(|| {
        let has_stepped = has_stepped.slot("has_stepped")?;
        find(replay)?.write(|replay: &mut Replay| Ok(replay.step()?)).map(|it| has_stepped.set(it.into()))
    })
}

/// Goes to the moment just after a tick, from the nearest key frame if that is quicker.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_seek(replay: ThrongReplay, tick: u64) -> ThrongResult {
    guard(|| find(replay)?.write(|replay: &mut Replay| Ok(replay.seek(tick)?)))
}

/// Plays from the first tick to the end, and checks every tick and key frame.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_verify(replay: ThrongReplay) -> ThrongResult {
    guard(|| find(replay)?.write(|replay: &mut Replay| Ok(replay.verify(|_| {})?)))
}

/// Compares the ticks that two replays both hold, and plays both to the first that differs.
#[unsafe(no_mangle)]
pub extern "C" fn throng_replay_diff(
    one: ThrongReplay,
    other: ThrongReplay,
    desync: Out<ThrongDesync>,
) -> ThrongResult {
    guard(|| {
        let (desync, first, second) = (desync.slot("desync")?, find(one.min(other))?, find(one.max(other))?);
        if one == other {
            return Err(Failure::invalid("a replay cannot be compared with itself"));
        }
        let found = first.write(|first: &mut Replay| second.write(|second| Ok(first.diff(second)?)))?;
        desync.set(found.map_or(ThrongDesync { tick: 0, parts: 0, agent: THRONG_NO_ID }, |found| ThrongDesync {
            tick: found.tick,
            parts: PARTS.iter().zip(0..).map(|(part, bit)| u32::from(found.parts.contains(part)) << bit).sum(),
            agent: found.agent.map_or(THRONG_NO_ID, AgentId::get),
        }));
        Ok(())
    })
}
