//! Deterministic crowd movement on a tile world.

mod ids;
mod map;
pub mod tactics;
pub mod rooms;
mod search;
mod tile;

pub use ids::AgentId;
pub use map::{Map, MapError, Terrain};
pub use tile::{Rect, Tile};
