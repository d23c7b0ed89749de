//! Path queries. They read a navigation view of their own, so that none can affect a tick.
//!
//! Two searches serve them: jump point search over tiles (`exact`), and hierarchical A* over the portals between chunks
//! (`coarse`). Both read tables that belong to one chunk each, are built on first use, and are a pure function of that
//! chunk and the tiles that touch it (`tables`). Nothing spans the map, so an edit costs only the chunks that it
//! changed, and no answer can depend on what was cached. Questions about all tiles take a plain search (`dijkstra`).
//!
//! The searches decide results: lockstep games act on the answers, so the choice among equal paths is part of the
//! rules. Its numbers are [`PathRules`](crate::rules::PathRules).

mod cache;
mod coarse;
mod context;
mod dijkstra;
mod distance;
mod distance_map;
mod exact;
mod frontier;
mod goal_bits;
mod heuristic;
mod jump_table;
mod line;
mod padded_chunk;
mod portals;
mod queries;
mod sight;
mod tables;
mod tile_path;
mod tree;
mod waypoints;

pub(crate) use cache::PathCache;
pub use distance::Distance;
pub use distance_map::DistanceMap;
pub use queries::{Nearest, Path, Paths};
pub(crate) use sight::line_of_sight;
pub use waypoints::Waypoint;
