//! Snapshots, rollback and recording.

use throng_shaders::Compute;

use super::{Simulation, State};
use crate::persist::save::Recording;
use crate::{Executor, Recorder, Rules, SaveError, Snapshot};

/// # Saves and rollback
impl Simulation {
    /// The version of the rules that it runs under.
    pub fn rules(&self) -> Rules {
        self.state.settings.rules
    }

    /// Copies the whole state, to [restore](Self::restore) or to [save](Snapshot::save).
    #[doc(alias = "checkpoint", alias = "save")]
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = Snapshot::new(self.state.duplicate(&self.executor));
        snapshot.bookmark.copy_from(self.recording.as_ref().map(|recording| &recording.bookmark));
        snapshot
    }

    /// The same into an old snapshot, whose memory is used again and whose payload is emptied.
    ///
    /// It allocates nothing unless the crowd has grown or spread, so a game can do it in every tick.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.state.copy_from(&self.state, &self.executor);
        snapshot.bookmark.copy_from(self.recording.as_ref().map(|recording| &recording.bookmark));
        snapshot.payload_mut().clear();
    }

    /// Takes on the state of a snapshot, of this simulation or any other.
    ///
    /// Ids, the tick and the [counters](Self::counters) go back with it. Work that was pending then is pending again,
    /// and is not done twice. [`events`](Self::events) is empty until the next tick, and the [`delta`](Self::delta) is
    /// a reset. The threads, the backend and the choice of events and deltas stay as they are.
    ///
    /// A recording goes back too, so its replay shows the game as it was finally played. If the snapshot was not taken
    /// during this recording, the replay begins at the snapshot.
    #[doc(alias = "rollback", alias = "load")]
    pub fn restore(&mut self, snapshot: &Snapshot) {
        let (old, new) = (&self.state.world, &snapshot.state.world);
        if old.grid != new.grid {
            self.query_navs = Default::default();
            self.region_graphs = Default::default();
            self.resort = Default::default();
        } else if !old.is_shared_with(new) {
            self.query_navs.touch(&new.differences(old));
        }
        self.resort.rewind();
        self.state.copy_from(&snapshot.state, &self.executor);
        self.agent_index.forget();
        if let Some(recording) = &mut self.recording {
            recording.rewind(&snapshot.bookmark, &self.state);
        }
    }

    /// Goes on from a snapshot, on [`Backend::Cpu`](crate::Backend::Cpu) and rayon's global pool until others are chosen.
    pub fn from_snapshot(snapshot: Snapshot) -> Simulation {
        let compute = Compute::cpu();
        Simulation::new(snapshot.state, Executor::global(), compute)
    }
}

/// # Recording
impl Simulation {
    /// Starts a [replay](crate::Replay): a snapshot now, and from now on every command and each tick's hashes.
    ///
    /// It ends a recording that is under way. To use that one's stream again, [stop](Self::stop_recording) it first.
    ///
    /// # Errors
    /// If the snapshot cannot be written, and then a recording that was under way goes on. Or if that one cannot be
    /// finished, and then the new one has begun all the same.
    pub fn record(&mut self, recorder: Recorder) -> Result<(), SaveError> {
        let recording = Recording::start(recorder, &self.state)?;
        let finished = self.stop_recording();
        self.recording = Some(recording);
        finished
    }

    /// Finishes the recording, if there is one, and waits until its file is on the disk.
    ///
    /// Dropping the simulation does so too, and tells of no error.
    ///
    /// # Errors
    /// If any of it could not be written. The replay then holds the ticks before that.
    pub fn stop_recording(&mut self) -> Result<(), SaveError> {
        self.recording.take().map_or(Ok(()), |recording| recording.finish(&self.hashes()))
    }

    /// Why the recording has broken off, if it has. The simulation goes on regardless.
    pub fn recording_error(&self) -> Option<&SaveError> {
        self.recording.as_ref()?.error.as_ref()
    }

    pub(super) fn record_tick(&mut self) {
        if let Some(mut recording) = self.recording.take() {
            recording.end_tick(&self.state, &self.hashes());
            self.recording = Some(recording);
        }
    }

    pub(crate) fn state(&self) -> &State {
        &self.state
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        // A panic may have left a tick half done.
        if !std::thread::panicking() {
            drop(self.stop_recording());
        }
    }
}
