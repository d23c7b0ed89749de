//! Who stands on each tile, and where agents bar routes.

mod chunk;
mod grid;
mod obstacles;

pub(crate) use chunk::{Outlook, Plot, Row};
pub(crate) use grid::Board;
pub(crate) use obstacles::{Obstacles, Standing};
