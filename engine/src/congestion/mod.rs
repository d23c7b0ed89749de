//! Congestion pricing: a field of its own, added to the terrain's cost when routes are made.
//!
//! Movement counts traffic on the board. Every few ticks the counts go to the congestion kernel, whose prices are
//! published when the next update is requested. A price never makes a tile passable or impassable.

mod counts;
mod policy;
mod repricing;
mod saved;
mod update;

pub(crate) use counts::Sampling;
pub use policy::Pricing;
pub(crate) use update::Congestion;
