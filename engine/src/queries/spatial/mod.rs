//! Who is near: queries over agents and over a game's own entities, and a game's own data and jobs.
//!
//! | To | Use |
//! |---|---|
//! | ask who is in a box, a radius or a frustum, nearest, or on a ray | [`Space`], from [`Simulation::agents`] or [`Simulation::entities`] |
//! | ask many at once | [`Space::neighbours`], or [`Space::find_all`] with [`Query`]s |
//! | add projectiles or pickups | [`Entity`], in a simulation or in a [`Store`] of its own |
//! | keep health or a target | [`Column`] |
//! | run code in the tick | [`Job`], limited by [`Tier`] |
//! | tune | [`CellGrid`], and the upkeep in [`tuning`](crate::tuning) |
//!
//! Agents and entities live in clusters of up to 64, a column for each property. Each cell of a grid has clusters of its
//! own, so that neighbours in the world are neighbours in memory. No result depends on that order.
//!
//! | What | At most |
//! |---|---|
//! | Entities at a time; in all | 2²⁵; 2³² − 1 |
//! | Columns; bytes in a value or a name | 256; 256 |
//! | Cells whose tier differs from the rest | 2²² |
//!
//! [`Simulation::agents`]: crate::Simulation::agents
//! [`Simulation::entities`]: crate::Simulation::entities

mod additions;
mod agent_index;
mod cells;
mod columns;
mod entities;
mod entity;
mod job;
mod layout;
mod query;
mod store;
mod stored;
mod tiers;
pub(crate) mod upkeep;
mod vectors;

pub use cells::CellGrid;
pub use columns::Column;
pub use entity::{Entity, Kind, Member};
pub use job::{Job, Members, Surroundings};
pub use query::{Answers, ClusterView, Filter, Neighbours, Query, Space};
pub use store::Store;
pub use tiers::Tier;

pub use crate::base::geometry::{Aabb, Fixed, Frustum, Plane, Point};

pub(crate) use additions::Additions;
pub(crate) use agent_index::AgentIndex;
use columns::ColumnTable;
use entities::EntityTable;
use tiers::Tiers;
pub(crate) use upkeep::EntityMaintenance;
