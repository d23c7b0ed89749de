//! Congestion pricing: a price for each tile, which is added to the terrain's cost when routes are made.
//!
//! Movement counts traffic in the occupancy grid. Every few ticks the counts go to the congestion kernel, whose prices are
//! published when the next update is requested. A price never makes a tile passable or impassable.
//!
//! [`Congestion`] is the stage: it owns its state, its bytes and its hash. All here decides results, but for the reuse of
//! memory in `repricing`.

mod counts;
mod gathering;
mod lanes;
mod pricing;
mod repricing;
mod stored;
mod update;
mod watch;
mod weights;

pub(crate) use counts::Sampling;
pub use pricing::Pricing;
pub(crate) use update::Congestion;
