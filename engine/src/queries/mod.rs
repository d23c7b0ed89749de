//! Questions that a game asks between ticks. No answer affects the simulation.

pub mod areas;
pub(crate) mod paths;
pub mod spatial;
