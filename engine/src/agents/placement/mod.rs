//! Finds tiles for agents that are spawned, placed, teleported or evicted.
//!
//! The rules choose [`window`] or [`flood`] to define the nearest free tile in a [`vicinity`]. [`cache`] finds the same
//! tile sooner, with [`candidates`], [`way`] and [`regions`]. [`plan`] gives out the tiles of one command, so that it
//! can be refused whole. [`eviction`] adds what the evicted mind in a crowd, and [`shove`] makes room for them.

mod cache;
mod candidates;
mod eviction;
mod flood;
mod plan;
mod regions;
mod shove;
mod vicinity;
mod way;
mod window;

pub(super) use cache::VacancyCache;
pub(super) use eviction::EvictionPlan;
pub(super) use plan::{AgentBody, PlacementPlan};
pub(super) use shove::Shove;
pub(super) use vicinity::Vicinity;
