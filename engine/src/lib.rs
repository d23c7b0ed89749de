//! Deterministic crowd movement for 100,000 agents and more on a tile world.
//!
//! ```
//! use throng::{Agent, Goal, Simulation, Status};
//!
//! let mut sim = Simulation::from_ascii("......\n.####.\n......")?;
//! let scout = sim.spawn(Agent::at((0, 0)).order(Goal::tile((5, 2))))?;
//! while sim.status(scout)? == Status::Moving {
//!     sim.step();
//! }
//! assert_eq!(sim.status(scout)?, Status::Arrived);
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! | To | Use, with a [`Simulation`] |
//! |---|---|
//! | make a world, and change it | [`Builder`], [`Map`], [`Edit`] |
//! | add agents | [`Agent`], [`Class`], [`Speed`], [`Team`], [`Key`] |
//! | send them somewhere | [`Goal`], [`Order`], [`GroupOrder`], [`Attack`] |
//! | see what they do | [`Status`], [`Event`], [`Cluster`], [`Pose`], [`Delta`] |
//! | draw them | [`Smoother`] |
//! | ask for ways, neighbours or rooms | [`Paths`], [`spatial`], [`areas`] |
//! | save, roll back and stay in step | [`Snapshot`], [`Replay`], [`Command`], [`Rules`] |
//! | choose the threads and the GPU | [`Executor`], [`Backend`], [`gpu`] |
//! | trade time against memory | [`tuning`] |
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu`, a default | Runs the kernels through wgpu. Results are the same without it. |
//! | `rooms`, a default | A router for worlds of rooms and exits |
//! | `tactics`, a default | Assignment, and a move resolver |
//! | `scenario`, a default | Reads maps, task lists and scenario files |
//! | `tiled`, a default | Reads the maps of Tiled and LDtk too |

#![warn(clippy::missing_errors_doc, unnameable_types)]

// `docs/architecture.md` says what each folder holds, and `tests/tests/layers.rs` in which order they use each other.
mod agents;
mod base;
mod congestion;
mod extras;
pub mod gpu;
mod movement;
mod persist;
mod queries;
mod routing;
mod rules;
mod simulation;
mod sync;
pub mod tuning;
mod world;

pub use agents::description::{
    Agent, Attack, Destination, Formation, GroupOrder, GroupSpeed, Occupied, Order, Placement, Speed, Status,
    WhenBlocked,
};
pub use base::direction::Moves;
pub use base::error::Error;
pub use base::geometry::{Rect, Tile};
pub use base::ids::{AgentId, ClassId, ColumnId, EntityId, GoalId, Key, Team};
pub use base::map::{Map, MapError, Terrain};
pub use bytemuck;
pub use congestion::Pricing;
#[cfg(feature = "rooms")]
pub use extras::rooms;
#[cfg(feature = "scenario")]
pub use extras::scenario;
#[cfg(feature = "tactics")]
pub use extras::tactics;
pub use glam;
pub use movement::Swaps;
pub use persist::replay::{Desync, Replay, ReplayEnd, ReplayError};
pub use persist::save::{Recorder, SaveError, Snapshot};
pub use persist::state::StatePart;
pub use queries::paths::{Distance, DistanceMap, Nearest, Path, Paths, Waypoint};
pub use queries::{areas, spatial};
pub use routing::{Goal, Place};
pub use rules::Rules;
pub use simulation::{
    Builder, Cluster, Combat, Command, CommandKinds, Counters, Outcome, Pose, Simulation, SmoothPose, Smoother,
};
pub use sync::delta::{Delta, Relocation};
pub use sync::ecs;
pub use sync::events::{Event, EventKinds, Obstacle};
pub use throng_jobs::{Executor, PoolError, Timings, rayon};
pub use throng_shaders::Backend;
#[cfg(feature = "gpu")]
pub use throng_shaders::wgpu;
pub use world::prices::TilePrices;
pub use world::terrain::{Class, Edit, Fence};
