//! Deterministic crowd movement on a tile world.

pub mod rooms;
pub mod tactics;

mod congestion;
mod direction;
mod error;
mod grid;
mod hash;
mod ids;
mod map;
mod nav;
mod search;
mod terrain;
mod tile;

pub use direction::Moves;
pub use error::Error;
pub use ids::{AgentId, ClassId, GoalId, Key, Team};
pub use map::{Map, MapError, Terrain};
pub use terrain::{Class, Edit};
pub use throng_jobs::{Executor, PoolError, Timings};
pub use throng_shaders::{AdapterInfo, Backend, BackendError, Dispatches};
pub use tile::{Rect, Tile};
