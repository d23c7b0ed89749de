//! Settles the contests for tiles.

mod blockers;
pub(super) mod blocks;
mod bodies;
mod candidates;
mod corridor;
mod detour;
mod fast_chain;
pub(super) mod free_moves;
pub(super) mod order;
pub(super) mod pibt;
pub(super) mod scheduling;
mod yielding;
