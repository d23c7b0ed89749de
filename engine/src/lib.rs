//! Deterministic crowd movement for 100,000 agents and more on a tile world.
//!
//! ```
//! use throng::{Agent, Goal, Simulation, Status};
//!
//! let mut sim = Simulation::from_ascii("......\n.####.\n......")?;
//! let scout = sim.spawn(Agent::at((0, 0)).order(Goal::tile((5, 2))))?;
//! while sim.status(scout)? != Status::Arrived {
//!     sim.step();
//! }
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! | To | Use, with a [`Simulation`] |
//! |---|---|
//! | make a world, and change it | [`Builder`], [`Map`], [`Edit`] |
//! | add agents | [`Agent`], [`Class`], [`Speed`], [`Team`], [`Key`] |
//! | send them somewhere | [`Goal`], [`Order`] |
//! | see what they do | [`Status`], [`Event`], [`Cluster`], [`Pose`], [`Delta`] |
//! | ask for ways, neighbours or rooms | [`Paths`], [`spatial`], [`areas`] |
//! | save, roll back and stay in step | [`Snapshot`], [`Replay`], [`Command`], [`Rules`] |
//! | choose the threads and the GPU | [`Executor`], [`Backend`], [`gpu`] |
//! | trade time against memory | [`tuning`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu`, a default | Runs the kernels through wgpu. Results are the same without it. |
//! | `scenario`, a default | Reads maps, task lists and scenario files |
//! | `tiled` | Reads Tiled maps too |

#![warn(clippy::missing_errors_doc, unnameable_types)]

pub mod areas;
pub mod ecs;
pub mod gpu;
pub mod rooms;
#[cfg(feature = "scenario")]
pub mod scenario;
pub mod spatial;
pub mod tactics;
pub mod tuning;

mod agents;
mod codec;
mod congestion;
mod delta;
mod direction;
mod error;
mod events;
mod grid;
mod hash;
mod ids;
mod map;
mod movement;
mod nav;
mod orders;
mod paths;
mod prices;
mod routing;
mod rules;
mod save;
mod search;
mod sharing;
mod shelf;
mod simulation;
mod terrain;
mod tile;

use throng_shaders::prefetch;

pub use agents::{Agent, Destination, GroupSpeed, Occupied, Order, Placement, Speed, Status, WhenBlocked};
pub use bytemuck;
pub use congestion::Pricing;
pub use delta::{Delta, Relocation};
pub use direction::Moves;
pub use error::Error;
pub use events::{Event, EventKinds, Obstacle};
pub use glam;
pub use ids::{AgentId, ClassId, ColumnId, EntityId, GoalId, Key, Team};
pub use map::{Map, MapError, Terrain};
pub use movement::Swaps;
pub use paths::{Distance, Nearest, Path, Paths};
pub use prices::TilePrices;
pub use routing::{Goal, Place};
pub use rules::Rules;
pub use save::{Desync, Recorder, Replay, ReplayEnd, ReplayError, SaveError, Snapshot};
pub use simulation::{Builder, Cluster, Command, Counters, Outcome, Pose, Simulation, StatePart};
pub use terrain::{Class, Edit};
pub use throng_jobs::{Executor, PoolError, Timings, rayon};
pub use throng_shaders::Backend;
#[cfg(feature = "gpu")]
pub use throng_shaders::wgpu;
pub use tile::{Rect, Tile};
