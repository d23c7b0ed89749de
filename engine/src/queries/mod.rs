//! Questions that a game asks between ticks. No answer affects the simulation.
//!
//! [`spatial`] also holds a game's own entities and columns, which are state, and its jobs, which run in the tick.

pub mod areas;
pub(crate) mod paths;
pub mod spatial;
