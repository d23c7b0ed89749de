//! Snapshots and replays, as the same bytes that any other platform has.

use std::io::{self, Cursor, Write};
use std::sync::{Arc, Mutex, PoisonError};

use throng::{Recorder, Replay, ReplayEnd};
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::arguments::CountArg;
use crate::output::{ReplayInfo, to_js};
use crate::simulation::{Simulation, Source};

/// The whole state at one moment.
#[wasm_bindgen]
pub struct Snapshot(throng::Snapshot);

/// Where a recording goes.
#[derive(Clone, Default)]
pub struct RecordedBytes(Arc<Mutex<Vec<u8>>>);

impl Write for RecordedBytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut recorded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // Like a full disk, this ends the recording and not the game.
        recorded.try_reserve(bytes.len())?;
        recorded.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[wasm_bindgen]
impl Snapshot {
    /// Reads a save, which may come from anyone.
    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot> {
        Ok(Snapshot(throng::Snapshot::from_bytes(bytes)?))
    }

    /// The bytes of a save.
    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Makes it go on under the latest rules.
    pub fn upgrade(&mut self) {
        self.0.upgrade();
    }

    /// The game's own bytes, which are saved with the state.
    #[wasm_bindgen(getter)]
    pub fn payload(&self) -> Vec<u8> {
        self.0.payload().to_vec()
    }

    #[wasm_bindgen(setter)]
    pub fn set_payload(&mut self, payload: Vec<u8>) {
        *self.0.payload_mut() = payload;
    }
}

impl Simulation {
    fn replay_mut(&mut self) -> Result<&mut Replay> {
        let Source::Replay(replay) = &mut self.source else { return Err(JsError::new("this simulation is no replay")) };
        Ok(replay)
    }
}

#[wasm_bindgen]
impl Simulation {
    /// Copies the state.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.sim().snapshot())
    }

    /// The same into an old snapshot, whose memory is used again. It suits every tick.
    #[wasm_bindgen(js_name = snapshotInto)]
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        self.sim().snapshot_into(&mut snapshot.0);
    }

    /// Takes on the state of a snapshot. Ids, the tick and a recording go back with it.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.live()?.restore(&snapshot.0);
        Ok(())
    }

    /// A simulation that goes on from a snapshot.
    #[wasm_bindgen(js_name = fromSnapshot)]
    pub fn from_snapshot(snapshot: &Snapshot) -> Simulation {
        Simulation::of(Source::Live(throng::Simulation::from_snapshot(snapshot.0.clone()).into()))
    }

    /// Starts a replay: a snapshot now, and then every command and each tick's hashes. Key frames make seeking quicker. By
    /// default there is one in 1,000 ticks, and 0 is none.
    #[wasm_bindgen(js_name = startRecording)]
    pub fn start_recording(&mut self, key_frame_ticks: Option<CountArg>) -> Result<()> {
        let bytes = RecordedBytes::default();
        let ticks = key_frame_ticks.map(|ticks| ticks.get().map(u64::from)).transpose()?;
        self.live()?.record(ticks.into_iter().fold(Recorder::to_writer(bytes.clone()), Recorder::key_frame_ticks))?;
        self.recording = Some(bytes);
        Ok(())
    }

    /// Finishes the recording, and gives its bytes.
    #[wasm_bindgen(js_name = stopRecording)]
    pub fn stop_recording(&mut self) -> Result<Vec<u8>> {
        let RecordedBytes(bytes) = self.recording.take().ok_or_else(|| JsError::new("nothing is being recorded"))?;
        self.live()?.stop_recording()?;
        Ok(std::mem::take(&mut bytes.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Opens a replay at its first tick. It is read and drawn like any simulation, and takes no commands.
    #[wasm_bindgen(js_name = fromReplay)]
    pub fn from_replay(bytes: Vec<u8>) -> Result<Simulation> {
        Ok(Simulation::of(Source::Replay(Replay::from_reader(Cursor::new(bytes))?.into())))
    }

    /// The ticks that it holds, if it is a replay.
    #[wasm_bindgen(getter, unchecked_return_type = "ReplayInfo | undefined")]
    pub fn replay(&self) -> Result<JsValue> {
        let Source::Replay(replay) = &self.source else { return Ok(JsValue::UNDEFINED) };
        let is_complete = replay.end() == ReplayEnd::Complete;
        to_js(ReplayInfo { first_tick: replay.first_tick(), last_tick: replay.last_tick(), is_complete })
    }

    /// Takes a replay to the moment just after a tick.
    pub fn seek(&mut self, tick: &CountArg) -> Result<()> {
        Ok(self.replay_mut()?.seek(tick.get()?.into())?)
    }

    /// Plays a replay from its first tick to its last, and throws if it leaves the recorded course.
    pub fn verify(&mut self) -> Result<()> {
        Ok(self.replay_mut()?.verify(|_| {})?)
    }
}
