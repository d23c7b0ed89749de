//! Who stands on each tile, and where agents that stand still bar routes.
//!
//! Both follow from the agents' columns. The traffic counters, which lie beside the occupants, are state of their own.

mod chunk;
mod grid;
mod obstacles;

pub(crate) use chunk::{Neighbourhood, OccupancyChunk, OccupancyRow};
pub(crate) use grid::{OccupancyGrid, TrafficCounters};
pub(crate) use obstacles::{AgentObstacle, ObstacleKind, Obstacles};
