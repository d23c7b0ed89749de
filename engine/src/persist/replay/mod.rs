//! Plays a recording, and checks it against its hashes.

mod desync;
mod error;
mod timeline;

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

pub use desync::Desync;
use desync::{first_differing_agent, sole_differing_agent};
pub use error::ReplayError;
pub use timeline::ReplayEnd;
use timeline::{TickFrame, Timeline, split_hashes};

use crate::base::codec::require;
use crate::persist::save::frame::Frame;
use crate::persist::state::StateHashes;
use crate::queries::spatial::Job;
use crate::{Command, Error, SaveError, Simulation, Snapshot, StatePart};

trait Seekable: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Seekable for T {}

/// A recording, and a simulation that plays it.
///
/// ```
/// use throng::{Agent, Goal, Recorder, Replay, Simulation};
///
/// # let path = std::env::temp_dir().join(format!("throng-example-{}.replay", std::process::id()));
/// let mut sim = Simulation::from_ascii("......")?;
/// sim.record(Recorder::to_file(&path))?;
/// sim.spawn(Agent::at((0, 0)).order(Goal::tile((5, 0))))?;
/// (0..5).for_each(|_| sim.step());
/// sim.stop_recording()?;
///
/// let mut replay = Replay::open(&path)?;
/// while replay.step()? {
///     println!("{:?}", replay.simulation().events());
/// }
/// assert_eq!(replay.simulation().state_hash(), sim.state_hash());
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Replay {
    source: Box<dyn Seekable>,
    timeline: Timeline,
    sim: Simulation,
    first_tick: u64,
    first_hashes: StateHashes,
    payload: Vec<u8>,
    /// How many ticks have been played, and one more after the closing commands. None after an error.
    played: Option<usize>,
    /// The columns, once a tick has been played without the jobs that it was recorded with.
    skipped: Option<StatePart>,
}

impl Replay {
    /// Opens a file at its first tick. One that is cut short or damaged further on still opens: see [`end`](Self::end).
    ///
    /// # Errors
    /// If it cannot be read, is no replay, comes from a later release, or lacks a sound first snapshot.
    pub fn open(path: impl AsRef<Path>) -> Result<Replay, SaveError> {
        Replay::from_reader(File::open(path)?)
    }

    /// The same from any source that holds the replay alone, such as a [`Cursor`](std::io::Cursor) over bytes.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_reader(mut source: impl Read + Seek + Send + Sync + 'static) -> Result<Replay, SaveError> {
        let timeline = Timeline::read(&mut source)?;
        let mut first = Snapshot::from_bytes(&read_frame(&mut source, timeline.keys[0].1)?)?;
        let (first_tick, payload) = (first.tick(), std::mem::take(first.payload_mut()));
        let first_hashes = first.state.hashes(&crate::Executor::serial());
        let (source, sim) = (Box::new(source), Simulation::from_snapshot(first));
        Ok(Replay { source, timeline, sim, first_tick, first_hashes, payload, played: Some(0), skipped: None })
    }

    /// The simulation, at the tick that has been reached.
    pub fn simulation(&self) -> &Simulation {
        &self.sim
    }

    /// The same, to choose its threads, backend and events. A command or a tick given through it is a desync.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.sim
    }

    /// The tick at which the recording began.
    pub fn first_tick(&self) -> u64 {
        self.first_tick
    }

    /// The last whole tick that it holds.
    pub fn last_tick(&self) -> u64 {
        self.first_tick + self.timeline.ticks.len() as u64
    }

    /// Whether the recording was finished, or breaks off.
    pub fn end(&self) -> ReplayEnd {
        self.timeline.end
    }

    /// What the game gave to [`Recorder::payload`](crate::Recorder::payload).
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// Gives the simulation one of the game's jobs. It waits until the replay has added its column.
    ///
    /// # Errors
    /// As for [`Simulation::add_job`], but for the column.
    pub fn add_job(&mut self, job: Job) -> Result<(), Error> {
        self.sim.add_waiting_job(job)
    }

    /// Whether a tick has been played without the game's jobs that it was recorded with, since the last seek to a key frame.
    ///
    /// The columns are then no longer checked. All else is, since jobs write nothing else. To check them too,
    /// [add](Self::add_job) jobs of the same names in the same order.
    pub fn lacks_jobs(&self) -> bool {
        self.skipped.is_some()
    }

    /// Gives the next tick's commands, runs it, and checks its hashes. After the last tick it gives the commands that
    /// followed, if any, and returns false.
    ///
    /// # Errors
    /// If the state is not the recorded one, or the file cannot be read. That ends the replay until the next [`seek`](Self::seek).
    pub fn step(&mut self) -> Result<bool, ReplayError> {
        let Some(hashes) = self.play_next()? else { return Ok(false) };
        self.check(&hashes)?;
        Ok(self.played <= Some(self.timeline.ticks.len()))
    }

    /// Goes to the moment just after `tick`, from the nearest key frame if that is quicker.
    ///
    /// # Errors
    /// If the replay does not hold that tick, or as for [`step`](Self::step).
    pub fn seek(&mut self, tick: u64) -> Result<(), ReplayError> {
        let wanted = self.index_of(tick)?;
        self.restore_key_before(wanted)?;
        while self.played < Some(wanted) {
            self.step()?;
        }
        Ok(())
    }

    /// The ticks that [`seek`](Self::seek) reaches without playing, in order. The first tick is one.
    pub fn key_frames(&self) -> impl Iterator<Item = u64> {
        self.timeline.keys.iter().map(|&(played, _)| self.first_tick + played as u64)
    }

    /// Goes to a snapshot that was taken of its [`simulation`](Self::simulation), which is quicker than a seek.
    ///
    /// # Errors
    /// If the replay does not hold the snapshot's tick, or recorded another state there. Nothing changes then.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), ReplayError> {
        let played = self.index_of(snapshot.tick())?;
        let (theirs, recorded) = (snapshot.state.hashes(self.sim.executor()), self.hashes_after(played));
        let recorded = recorded.expect("every tick that is held has its hashes");
        Desync::between(&theirs, &recorded, snapshot.tick(), self.skipped).map_or(Ok(()), Err)?;
        self.sim.restore(snapshot);
        self.played = Some(played);
        Ok(())
    }

    /// Plays from the first tick to the end, and checks every tick and key frame. `progress` is told each tick.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn verify(&mut self, mut progress: impl FnMut(u64)) -> Result<(), ReplayError> {
        self.seek(self.first_tick)?;
        let mut keys = self.timeline.keys.clone().into_iter().skip(1).peekable();
        while self.step()? {
            while let Some((played, offset)) = keys.next_if(|&(played, _)| Some(played) <= self.played) {
                let hashes = self.read_key(played, offset)?.state.hashes(self.sim.executor());
                self.check(&hashes)?;
            }
            progress(self.sim.tick());
        }
        Ok(())
    }

    /// Compares the ticks that two replays both hold, by their recorded hashes, and plays both to the first that differs.
    ///
    /// # Errors
    /// If a file cannot be read.
    pub fn diff(&mut self, other: &mut Replay) -> Result<Option<Desync>, ReplayError> {
        let (first, last) = (self.first_tick.max(other.first_tick), self.last_tick().min(other.last_tick()));
        // The first snapshot may hold commands that were given after its tick.
        let first = first + u64::from(self.first_tick != other.first_tick);
        let index = |replay: &Replay, tick: u64| (tick - replay.first_tick) as usize;
        let ticks = (first..=last).map(|tick| (tick, [index(self, tick), index(other, tick)]));
        let closings =
            (self.last_tick() == other.last_tick()).then(|| (last, [index(self, last) + 1, index(other, last) + 1]));
        let found = ticks.chain(closings).find_map(|(tick, played)| {
            let hashes = [self.hashes_after(played[0])?, other.hashes_after(played[1])?];
            Some((Desync::between(&hashes[0], &hashes[1], tick, None)?, played, hashes))
        });
        let Some((mut desync, played, [ours, theirs])) = found else { return Ok(None) };
        if desync.parts.contains(&StatePart::Agents) {
            for (replay, wanted) in [&mut *self, &mut *other].into_iter().zip(played) {
                replay.restore_key_before(wanted)?;
                while replay.played < Some(wanted) {
                    replay.play_next()?;
                }
            }
            // If the commands were equal, both play alike on this machine, and only the recorded hashes can name the agent.
            let states = [self.sim.state(), other.sim.state()];
            desync.agent =
                first_differing_agent(states[0], states[1]).or_else(|| sole_differing_agent(&ours, &theirs, states[0]));
        }
        Ok(Some(desync))
    }

    fn index_of(&self, tick: u64) -> Result<usize, ReplayError> {
        let (first, last) = (self.first_tick, self.last_tick());
        (first..=last).contains(&tick).then(|| (tick - first) as usize).ok_or(ReplayError::NoSuchTick {
            tick,
            first,
            last,
        })
    }

    fn entry(&self, index: usize) -> Option<TickFrame> {
        let Timeline { ticks, closing, .. } = &self.timeline;
        if index == ticks.len() { *closing } else { ticks.get(index).copied() }
    }

    fn hashes_after(&self, played: usize) -> Option<StateHashes> {
        played.checked_sub(1).map_or(Some(self.first_hashes), |index| self.entry(index).map(|entry| entry.hashes))
    }

    /// Restores the last key frame up to `wanted`, unless the simulation is between the two.
    fn restore_key_before(&mut self, wanted: usize) -> Result<(), SaveError> {
        let keys = &self.timeline.keys;
        let (played, offset) = keys[keys.partition_point(|&(played, _)| played <= wanted) - 1];
        if !self.played.is_some_and(|now| (played..=wanted).contains(&now)) {
            let key = self.read_key(played, offset)?;
            self.sim.restore(&key);
            (self.played, self.skipped) = (Some(played), None);
        }
        Ok(())
    }

    fn read_key(&mut self, played: usize, offset: u64) -> Result<Snapshot, SaveError> {
        let key = Snapshot::from_bytes(&read_frame(&mut self.source, offset)?)?;
        require(key.tick() == self.first_tick + played as u64, "a key frame's tick")?;
        Ok(key)
    }

    /// Returns the hashes that the state should have now, unless all has been played.
    fn play_next(&mut self) -> Result<Option<StateHashes>, ReplayError> {
        let Some((index, entry)) = self.played.and_then(|index| Some((index, self.entry(index)?))) else {
            return Ok(None);
        };
        self.played = None;
        let content = read_frame(&mut self.source, entry.offset)?;
        let (mut commands, hashes) = split_hashes(&content)?;
        while !commands.is_empty() {
            let (command, tick) = (Command::decode(&mut commands)?, self.sim.tick());
            self.sim.apply(command).map_err(|source| ReplayError::Refused { tick, source })?;
        }
        if index < self.timeline.ticks.len() {
            self.skipped = self.skipped.or((hashes.jobs != self.sim.jobs_hash()).then_some(StatePart::Columns));
            self.sim.step();
        }
        self.played = Some(index + 1);
        Ok(Some(hashes))
    }

    fn check(&mut self, recorded: &StateHashes) -> Result<(), Desync> {
        let ours = self.sim.hashes();
        let Some(desync) = Desync::between(&ours, recorded, self.sim.tick(), self.skipped) else { return Ok(()) };
        self.played = None;
        Err(Desync { agent: sole_differing_agent(&ours, recorded, self.sim.state()), ..desync })
    }
}

fn read_frame(source: &mut impl Seekable, offset: u64) -> Result<Vec<u8>, SaveError> {
    source.seek(SeekFrom::Start(offset))?;
    Frame::read(source)?.map(|frame| frame.content).map_err(|_| SaveError::Damaged("a frame"))
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ticks = self.first_tick..=self.last_tick();
        f.debug_struct("Replay").field("ticks", &ticks).field("end", &self.end()).finish_non_exhaustive()
    }
}
