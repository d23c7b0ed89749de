//! Drives every adapter through one interface, so that they share their tests, their script and their benchmark.

mod games;
pub mod script;

#[cfg(feature = "hosts")]
pub use games::{Bevy, Flecs, Hecs};
pub use games::{Game, Look, News};

/// The examples of the manual run as tests.
#[cfg(all(doctest, feature = "hosts"))]
#[doc = include_str!("../../../../docs/embedding.md")]
struct Manual;
