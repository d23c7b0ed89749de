//! Finds tiles for agents that are spawned, placed, teleported or evicted.
//!
//! [`flood`] defines the nearest free tile, and decides results. [`cache`] finds the same tile sooner. [`plan`] gives
//! out the tiles of one command, so that it can be refused whole. [`eviction`] adds what the evicted mind in a crowd,
//! and [`shove`] makes room for them.

mod cache;
mod eviction;
mod flood;
mod plan;
mod shove;

pub(super) use cache::VacancyCache;
pub(super) use eviction::EvictionPlan;
pub(super) use flood::Vicinity;
pub(super) use plan::{AgentBody, PlacementPlan};
pub(super) use shove::Shove;
