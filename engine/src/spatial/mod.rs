//! Where agents are stored, and who stands where.
//!
//! Agents live in clusters of up to 64, a column for each property. A re-sort gives each cell of the grid clusters of
//! its own, so that neighbours in the world are neighbours in memory. No result depends on that order.

mod arena;
mod board;
mod cluster;
mod obstacles;
mod resort;

pub(crate) use arena::Arena;
pub(crate) use board::Board;
pub(crate) use cluster::{Columns, LANES, Record, Slot, Traits, Way};
pub(crate) use obstacles::{Obstacles, Standing};
pub(crate) use resort::Resort;
