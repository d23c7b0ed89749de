//! Who goes where, and who may step where: two tools that need no simulation.
//!
//! - An [`Assigner`] shares out targets, cover or jobs among agents, greedily or exactly.
//! - A [`MoveResolver`] settles one tick's contests for tiles, for games that steer by themselves.
//!
//! Both learn about the world only through the caller's closure, and change nothing in it. Their decisions do not
//! depend on the order of the input. Both keep their buffers, so a method allocates only when an input is longer
//! than it has seen. Neither is part of a simulation's state, so no version of the rules covers them.

mod assignment;
mod buffer;
mod error;
mod moves;
mod precedence;
mod radix;

pub use assignment::{Assigner, Assignment, AssignmentRow, Candidate, CandidateId, Coverage, Pairing, Requester};
pub use error::TacticsError;
pub use moves::{Decision, MoveOption, MoveRequest, MoveResolver, MoveRow, Resolution, TileDemand};
