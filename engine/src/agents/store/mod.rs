//! The agents on the board, as a structure of arrays: clusters of 64, with a column for each field.
//!
//! An agent's *slot* is its cluster and its lane in that. The re-sort changes slots to keep neighbours in the world
//! together in memory, so no result may depend on one. The layout and the re-sort only speed things up.

mod arena;
mod cluster;
mod flyers;
mod packed;
mod resort;
mod steer;
mod upkeep;

pub(crate) use arena::Arena;
pub(crate) use cluster::{AgentColumns, AgentRecord, StepTaken};
pub(crate) use packed::AgentFlags;
pub(in crate::agents) use packed::PackedState;
pub(crate) use resort::Resort;
pub(crate) use steer::{Steer, Steerer};
pub use upkeep::AgentUpkeep;
