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
//! [`Simulation::agents`]: crate::Simulation::agents
//! [`Simulation::entities`]: crate::Simulation::entities

/// Implements `Clone` so that `clone_from` keeps each field's memory, which the derived one does not.
macro_rules! clone_by_field {
    ($name:ident { $($field:ident),* }) => {
        impl Clone for $name {
            fn clone(&self) -> Self {
                $name { $($field: Clone::clone(&self.$field)),* }
            }

            fn clone_from(&mut self, other: &Self) {
                $(self.$field.clone_from(&other.$field);)*
            }
        }
    };
}

pub(crate) mod lanes;

mod additions;
pub(crate) mod agent_index;
mod arena;
mod board;
mod cells;
mod cluster;
mod columns;
mod eights;
mod entities;
mod entity;
mod flyers;
mod id_map;
mod job;
mod layout;
mod obstacles;
mod plot;
mod query;
mod resort;
mod store;
mod tiers;
pub(crate) mod upkeep;

pub use cells::CellGrid;
pub use columns::Column;
pub use entity::{Entity, Kind, Member};
pub use job::{Job, Members, Surroundings};
pub use query::{Answers, ClusterView, Filter, Neighbours, Query, Space};
pub use store::Store;
pub use tiers::Tier;

pub use crate::geometry::{Aabb, Fixed, Frustum, Plane, Point};

pub(crate) use additions::Additions;
pub(crate) use agent_index::AgentIndex;
pub(crate) use arena::Arena;
pub(crate) use board::Board;
pub(crate) use cluster::{Columns, LANES, Record, Slot, Stride, Traits, Way};
use columns::Table;
use entities::Entities;
pub(crate) use obstacles::{Obstacles, Standing};
pub(crate) use plot::{Outlook, Plot, Row};
pub(crate) use resort::Resort;
use tiers::Tiers;
pub(crate) use upkeep::Keeper;

/// Where parallel loops and kernels run.
#[derive(Clone, Copy)]
pub(crate) struct Workers<'a> {
    pub executor: &'a throng_jobs::Executor,
    pub compute: &'a throng_shaders::Compute,
}
