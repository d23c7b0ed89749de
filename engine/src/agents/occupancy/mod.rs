//! Who stands on each tile, and where agents bar routes.

mod chunk;
mod grid;
mod obstacles;

pub(crate) use chunk::{Neighbourhood, OccupancyChunk, Row};
pub(crate) use grid::OccupancyGrid;
pub(crate) use obstacles::{Obstacles, Standing};
