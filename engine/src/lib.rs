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
//! | `tiled`, a default | Reads the maps of Tiled and LDtk too |

#![warn(clippy::missing_errors_doc, unnameable_types)]

// The modules stand in layers. A test sees to it that none uses a later layer, and that there is no cycle.

// Plain values, and the ways to refuse them.
mod direction;
mod error;
mod geometry;
mod ids;
mod map;
mod rules;

// Tools.
mod codec;
mod grid;
mod hash;
mod search;
mod sharing;

// The world, and the ways through it.
mod agents;
mod nav;
mod prices;
mod routing;
mod terrain;

// The crowd, and the work of a tick.
mod congestion;
mod delta;
mod events;
mod movement;
mod orders;
pub mod spatial;

// All of that as one value, and as bytes.
mod save;
mod state;

// Questions, which no tick asks.
pub mod areas;
mod paths;

// The public face, and the tick.
mod simulation;

// What is built on it, or stands beside it.
pub mod ecs;
pub mod gpu;
mod replay;
pub mod rooms;
#[cfg(feature = "scenario")]
pub mod scenario;
pub mod tactics;
pub mod tuning;

use throng_shaders::prefetch;

pub use agents::{Agent, Destination, Goal, GroupSpeed, Occupied, Order, Place, Placement, Speed, Status, WhenBlocked};
pub use bytemuck;
pub use congestion::Pricing;
pub use delta::{Delta, Relocation};
pub use direction::Moves;
pub use error::Error;
pub use events::{Event, EventKinds, Obstacle};
pub use geometry::{Rect, Tile};
pub use glam;
pub use ids::{AgentId, ClassId, ColumnId, EntityId, GoalId, Key, Team};
pub use map::{Map, MapError, Terrain};
pub use movement::Swaps;
pub use paths::{Distance, Nearest, Path, Paths};
pub use prices::TilePrices;
pub use replay::{Desync, Replay, ReplayEnd, ReplayError};
pub use rules::Rules;
pub use save::{Recorder, SaveError, Snapshot};
pub use simulation::{Builder, Cluster, Command, Counters, Outcome, Pose, Simulation};
pub use state::StatePart;
pub use terrain::{Class, Edit};
pub use throng_jobs::{Executor, PoolError, Timings, rayon};
pub use throng_shaders::Backend;
#[cfg(feature = "gpu")]
pub use throng_shaders::wgpu;
