//! Deterministic crowd movement on a tile world.

mod ids;
pub mod tactics;
pub mod rooms;
mod search;
mod tile;

pub use ids::AgentId;
pub use tile::{Rect, Tile};
