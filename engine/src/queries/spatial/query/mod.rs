//! Who is where: one query at a time, or many at once.
//!
//! A single query walks the cells near it, skips clusters by their boxes, and tests the lanes of the rest together.
//! That plain search (`search`) decides results. A batch of radius queries shares the work between neighbours, as
//! [`join`] tells, which only speeds things up: the tests hold both to a brute-force search.

mod answers;
mod batch;
mod candidates;
mod counters;
mod filter;
mod join;
mod leaf;
mod neighbours;
mod probes;
mod request;
mod search;
mod shape;
mod space;

pub use answers::Answers;
pub(super) use counters::{QueryCounters, QueryCounts};
pub use filter::Filter;
pub use neighbours::Neighbours;
pub use request::Query;
pub(super) use space::LayoutSource;
pub use space::{ClusterView, Space};
