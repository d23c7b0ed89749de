//! Plays the golden files and the pinned games on one thread, and fails at the first that differs.
//!
//! `tests/cross.sh` runs it on other platforms, and `tests/mutants.sh` on altered code.

use throng::{Backend, Executor};
use throng_tests::pins::GAMES;

fn main() -> Result<(), String> {
    throng_tests::golden::verify_all(Backend::Cpu, &Executor::serial())?;
    GAMES.iter().try_for_each(|game| game.verify(&mut game.start(), u64::MAX))
}
