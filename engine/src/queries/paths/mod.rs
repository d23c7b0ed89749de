//! Path queries. They read a nav of their own, so that none can affect a tick.
//!
//! Two searches serve them: an exact one over tiles that jumps across even ground (`exact`), and a coarse one over
//! the gates between chunks (`coarse`). Both read tables that belong to one chunk each, are built on first use, and
//! are a pure function of that chunk and the tiles that touch it (`atlas`). Nothing spans the map, so an edit costs
//! only the chunks that it changed, and no answer can depend on what was cached.

mod atlas;
mod chart;
mod coarse;
mod distance;
mod estimate;
mod exact;
mod frontier;
mod gates;
mod lanes;
mod queries;
mod sight;
mod surroundings;
mod tree;
mod walk;

pub(crate) use atlas::PathCache;
pub use distance::Distance;
pub use queries::{Nearest, Path, Paths};
pub(crate) use sight::line_of_sight;
