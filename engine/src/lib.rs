//! Deterministic crowd movement for 100,000 agents and more on a tile world. Start at [`Simulation`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu`, a default | Runs the kernels through wgpu. Results are the same without it. |
//! | `scenario`, a default | Reads maps, task lists and scenario files |
//! | `tiled` | Reads Tiled maps too |

pub mod areas;
pub mod ecs;
pub mod rooms;
#[cfg(feature = "scenario")]
pub mod scenario;
pub mod spatial;
pub mod tactics;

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
mod prefetch;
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
pub use movement::{Scheduling, Swaps};
pub use paths::{Distance, Nearest, Path, Paths};
pub use prices::TilePrices;
pub use routing::{Goal, Place};
pub use rules::Rules;
pub use save::{Desync, Recorder, Replay, ReplayEnd, ReplayError, SaveError, Snapshot};
#[cfg(feature = "gpu")]
pub use simulation::GpuPrices;
pub use simulation::{Builder, Cluster, Command, Counters, Outcome, Pose, Simulation, StatePart};
pub use terrain::{Class, Edit};
pub use throng_jobs::{Executor, PoolError, Timings};
#[cfg(feature = "gpu")]
pub use throng_shaders::wgpu;
pub use throng_shaders::{
    AdapterInfo, Backend, BackendError, Dispatches, Fault as GpuFault, FaultKind as GpuFaultKind, KernelKind,
    KernelTimes, Tally, Transfers,
};
pub use tile::{Rect, Tile};
