//! The agents on the board, in clusters of 64 with a column for each field, and the re-sort that keeps neighbours together.

mod arena;
mod cluster;
mod flyers;
mod resort;
mod upkeep;

pub(crate) use arena::Arena;
pub(crate) use cluster::{AgentColumns, AgentFlags, AgentRecord, Reachability, StepTaken};
pub(crate) use resort::Resort;
pub use upkeep::AgentUpkeep;
