//! Who is where: one query at a time, or many at once.
//!
//! A single query walks the cells near it, skips clusters by their boxes, and tests the lanes of the rest together. A
//! batch of radius queries does better by sharing that work between neighbours, as [`join`] tells.

mod answers;
mod batch;
mod filter;
mod join;
mod leaf;
mod meter;
mod neighbours;
mod pool;
mod probes;
mod region;
mod request;
mod search;
mod space;

pub use answers::Answers;
pub use filter::Filter;
pub(super) use meter::{Meter, Tally};
pub use neighbours::Neighbours;
pub use request::Query;
pub(super) use space::Source;
pub use space::{ClusterView, Space};
