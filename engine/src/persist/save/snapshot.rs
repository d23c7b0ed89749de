//! The whole state at one moment, in memory or as bytes.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Bookmark, SaveError, file, package};
use crate::base::codec::{Reader, Writer};
use crate::persist::state::State;
use crate::{Executor, Rules};

/// The whole state of a [`Simulation`](crate::Simulation) at one moment: a checkpoint for rollback, or a save.
///
/// ```
/// use throng::{Agent, Goal, Simulation, Snapshot};
///
/// let mut sim = Simulation::from_ascii("......")?;
/// sim.spawn(Agent::at((0, 0)).order(Goal::tile((5, 0))))?;
/// let mut snapshot = sim.snapshot();
/// snapshot.payload_mut().extend(b"the game's own state");
/// let bytes = snapshot.to_bytes();
/// sim.step();
/// let hash = sim.state_hash();
///
/// sim.restore(&Snapshot::from_bytes(&bytes)?);
/// sim.step();
/// assert_eq!(sim.state_hash(), hash);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Taking one is quick, and turning it into bytes is not. It is `Send`, so another thread can do that while the game goes on.
#[doc(alias = "Checkpoint")]
pub struct Snapshot {
    pub(crate) state: State,
    pub(crate) bookmark: Bookmark,
    payload: Vec<u8>,
}

impl Snapshot {
    pub(crate) fn new(state: State) -> Snapshot {
        Snapshot { state, bookmark: Bookmark::default(), payload: Vec::new() }
    }

    /// How many ticks had run.
    pub fn tick(&self) -> u64 {
        self.state.tick
    }

    /// The version of the rules that it goes on under.
    pub fn rules(&self) -> Rules {
        self.state.settings.rules
    }

    /// Makes it go on under [`Rules::LATEST`]. One that already does is left as it is.
    ///
    /// The world, the agents with their orders, the entities, the columns and the payload are kept. From here on the
    /// game plays differently than it would have, so all peers must upgrade the same snapshot.
    ///
    /// ```
    /// # use throng::{Rules, Simulation};
    /// let mut save = Simulation::builder(64, 64).rules(Rules::V1).build()?.snapshot();
    /// save.upgrade();
    /// assert_eq!(Simulation::from_snapshot(save).rules(), Rules::LATEST);
    /// # Ok::<(), throng::Error>(())
    /// ```
    #[doc(alias = "migrate")]
    pub fn upgrade(&mut self) {
        if self.rules() != Rules::LATEST {
            self.state.upgrade();
            // No recorded frame leads to this state, so restoring it must write a key frame.
            self.bookmark = Bookmark::default();
        }
    }

    /// The game's own bytes, which are saved with the state and mean nothing to it.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    /// The same, to be filled.
    pub fn payload_mut(&mut self) -> &mut Vec<u8> {
        &mut self.payload
    }

    /// The snapshot, compressed and checksummed. Every later release reads it.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(&self.state, &self.payload)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    ///
    /// # Errors
    /// If the bytes are no snapshot, are cut short or damaged, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot, SaveError> {
        decode(bytes)
    }

    /// Writes a file beside `path` and renames it, so that a crash never costs the save that was there.
    ///
    /// It returns once the file is on the disk. It also removes the drafts that crashed saves left in that folder.
    ///
    /// A draft is named `throng-draft-`, 16 hex digits and `.tmp`. Several threads or processes may save into one folder at once.
    ///
    /// # Errors
    /// If the file cannot be written. The old one is then as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Ok(file::replace(path.as_ref(), &self.to_bytes()).map(drop)?)
    }

    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, or as for [`from_bytes`](Self::from_bytes).
    pub fn load(path: impl AsRef<Path>) -> Result<Snapshot, SaveError> {
        decode(File::open(path)?)
    }
}

pub(super) fn encode(state: &State, payload: &[u8]) -> Vec<u8> {
    let mut body = Writer::default();
    body.bytes(payload);
    state.write(&mut body);
    package::pack(state.settings.rules, &body.0)
}

fn decode(source: impl Read) -> Result<Snapshot, SaveError> {
    let (rules, body) = package::unpack(source)?;
    let mut input = Reader(&body);
    let (payload, state) = (input.take::<&[u8]>()?.to_vec(), State::read(&mut input, rules)?);
    input.finish()?;
    Ok(Snapshot { payload, ..Snapshot::new(state) })
}

impl Clone for Snapshot {
    fn clone(&self) -> Snapshot {
        Snapshot {
            state: self.state.duplicate(&Executor::serial()),
            bookmark: self.bookmark.clone(),
            payload: self.payload.clone(),
        }
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick()).field("rules", &self.rules()).finish_non_exhaustive()
    }
}
