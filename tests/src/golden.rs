//! The replays and snapshots that every release must play as they were recorded, on every platform.
//!
//! They are built into the library, so that a target without files can check them too.

use std::error::Error;

use throng::{Backend, Executor, ReplayEnd, Simulation, Snapshot};

/// How many ticks a golden snapshot is played on. Its payload is the state hash after those.
pub const TICKS_AFTER_SNAPSHOT: usize = 40;

/// A file, by its path within `tests/golden`.
#[derive(Clone, Copy, Debug)]
pub struct Golden {
    /// Its path.
    pub name: &'static str,
    /// Its content.
    pub bytes: &'static [u8],
}

macro_rules! goldens {
    ($($name:literal),*) => {
        &[$(Golden { name: $name, bytes: include_bytes!(concat!("../golden/", $name)) }),*]
    };
}

/// Games that use every feature at random. Each is named by its seed, which is its place here, and by its kind. The folder
/// is the version of the rules. Once released, a file never changes.
pub const REPLAYS: &[Golden] = goldens![
    "v1/0.replay",
    "v1/1.replay",
    "v1/2.replay",
    "v1/3.replay",
    "v1/4.replay",
    "v1/5-large.replay",
    "v2/6.replay",
    "v2/7-fenced.replay",
    "v2/8-fenced.replay",
    "v2/9-war.replay",
    "v2/10-war.replay",
    "v2/11-wide.replay",
    "v2/12-large.replay"
];

/// Moments from the midst of such games.
pub const SNAPSHOTS: &[Golden] =
    goldens!["v1/3.snapshot", "v1/1.snapshot", "v2/7-fenced.snapshot", "v2/9-war.snapshot"];

/// Plays all files. An error names the first that fails.
pub fn verify_all(backend: Backend, executor: &Executor) -> Result<(), String> {
    let place = |sim: &mut Simulation| {
        sim.set_executor(executor.clone());
        sim.set_backend(backend)
    };
    let play = |bytes| -> Outcome {
        let mut replay = crate::tape::open(bytes)?;
        place(replay.simulation_mut())?;
        replay.verify(|_| {})?;
        require(replay.end() == ReplayEnd::Complete, "it is incomplete")?;
        require(replay.simulation().backend() == backend, "the GPU failed")
    };
    let go_on = |bytes| -> Outcome {
        let snapshot = Snapshot::from_bytes(bytes)?;
        let (expected, mut sim) = (snapshot.payload().to_vec(), Simulation::from_snapshot(snapshot));
        place(&mut sim)?;
        (0..TICKS_AFTER_SNAPSHOT).for_each(|_| sim.step());
        require(expected == sim.state_hash().to_le_bytes(), "it goes on differently")
    };
    let outcomes =
        (REPLAYS.iter().map(|it| (it, play(it.bytes)))).chain(SNAPSHOTS.iter().map(|it| (it, go_on(it.bytes))));
    outcomes.into_iter().try_for_each(|(golden, outcome)| outcome.map_err(|error| format!("{}: {error}", golden.name)))
}

type Outcome = Result<(), Box<dyn Error>>;

fn require(holds: bool, otherwise: &str) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}
