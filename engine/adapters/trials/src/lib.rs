//! Drives every adapter through one interface, so that they share their tests, their script and their benchmark.

mod dice;
mod games;
pub mod script;

pub use dice::Dice;
pub use games::{Bevy, Flecs, Game, Hecs, Look, News};

/// The examples of the manual run as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../../docs/embedding.md")]
struct Manual;
