//! Long games at real sizes, pinned to what a release made of them.
//!
//! A replay of such a game would take megabytes, so a seeded script gives the commands, and only digests are stored: a
//! line for each checkpoint, in `tests/golden/v*/pins`. The scripts are part of the record. Once released, neither they
//! nor the [`Dice`] may change.

mod campaign;
mod digest;
mod games;
mod limits;
mod questions;
mod streets;
mod tills;
mod town;
mod warehouse;

use throng::{Builder, Event, EventKinds, Executor, Rules, Simulation};

use crate::dice::Dice;
use digest::Digest;
pub use games::{GAMES, MOMENTS};

/// What each line holds after its tick. The first three cover every tick since the line before, and the others are
/// answers to queries at that tick.
pub const COLUMNS: [&str; 7] = ["state", "events", "commands", "paths", "space", "tactics", "areas"];

/// The commands of a game. A script keeps nothing between ticks, so a game can go on from any snapshot of it.
trait Script: Sync {
    /// The world before its first tick.
    fn start(&self, rules: Rules, dice: &mut Dice) -> Simulation;

    /// Gives the commands that follow a tick, and notes their outcomes.
    fn direct(&self, _sim: &mut Simulation, _dice: &mut Dice, _outcomes: &mut Digest) {}
}

/// Fixes what every pinned game shares.
fn build(rules: Rules, builder: Builder<'_>) -> Simulation {
    let builder = builder.rules(rules).events(EventKinds::all()).backend(throng::Backend::Cpu);
    builder.executor(Executor::serial()).build().expect("the settings are valid")
}

/// A pinned game.
pub struct Game {
    /// The stem of its file.
    pub name: &'static str,
    /// The version that it is played under, which names the file's folder.
    pub rules: Rules,
    /// The content of that file.
    pub pins: &'static str,
    seed: u64,
    ticks: u64,
    checkpoint_ticks: u64,
    script: &'static dyn Script,
}

/// A snapshot from the midst of a pinned game.
#[derive(Debug)]
pub struct Moment {
    /// The game's version.
    pub rules: Rules,
    /// The game's name.
    pub name: &'static str,
    /// The checkpoint at which it was taken.
    pub tick: u64,
    /// Its bytes.
    pub snapshot: &'static [u8],
}

impl Game {
    /// The game of this version and name.
    pub fn named(rules: Rules, name: &str) -> &'static Game {
        GAMES.iter().find(|game| (game.rules, game.name) == (rules, name)).expect("there is such a game")
    }

    /// The world before its first tick, on one thread and the CPU.
    pub fn start(&self) -> Simulation {
        self.script.start(self.rules, &mut Dice::new(self.seed))
    }

    /// Plays from the start or a checkpoint to the next checkpoint, and returns its line. There is none after the end.
    pub fn play_to_checkpoint(&self, sim: &mut Simulation) -> Option<String> {
        if sim.tick() >= self.ticks {
            return None;
        }
        let [mut state, mut events, mut commands] = [Digest::default(); 3];
        for _ in 0..self.checkpoint_ticks {
            sim.step();
            state.add(&sim.state_hash());
            events.add(sim.events());
            if self.rules > Rules::V1 {
                let in_range = |event: &&Event| matches!(event, Event::Arrived { in_range: true, .. });
                events.add(&sim.events().iter().filter(in_range).count());
            }
            self.script.direct(sim, &mut self.dice(sim), &mut commands);
        }
        let dice = &mut self.dice(sim);
        let mut answers =
            [questions::paths, questions::space, questions::tactics, questions::areas].map(|ask| ask(sim, dice));
        if self.rules > Rules::V1 {
            questions::ranges(sim, dice, &mut answers[0]);
        }
        let digests = [state, events, commands].into_iter().chain(answers);
        Some(digests.fold(sim.tick().to_string(), |line, digest| format!("{line} {digest}")))
    }

    /// Plays on from the start or a checkpoint, as far as `last_tick`. An error names the first digest that differs.
    pub fn verify(&self, sim: &mut Simulation, last_tick: u64) -> Result<(), String> {
        let mut pins = self.pins.lines().skip((sim.tick() / self.checkpoint_ticks) as usize);
        while let Some(line) = (sim.tick() < last_tick).then(|| self.play_to_checkpoint(sim)).flatten() {
            let pin = pins.next().ok_or_else(|| format!("{self:?}: tick {} is not pinned", sim.tick()))?;
            if line != pin {
                let pairs = COLUMNS.iter().zip(line.split(' ').zip(pin.split(' ')).skip(1));
                let differing: Vec<_> = pairs.filter(|(_, (own, pinned))| own != pinned).map(|it| it.0).collect();
                return Err(format!("{self:?}: by tick {}, these differ: {differing:?}", sim.tick()));
            }
        }
        Ok(())
    }

    fn dice(&self, sim: &Simulation) -> Dice {
        let mut mixed = Digest::default();
        mixed.add(&(self.seed, sim.tick()));
        Dice::new(mixed.value() / 2)
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} under {}", self.name, self.rules)
    }
}
