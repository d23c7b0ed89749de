//! Finds tiles for agents that are spawned, placed, teleported or evicted.
//!
//! [`flood`] defines the nearest free tile, and decides results. [`cache`] finds the same tile sooner. [`plan`] gives
//! out the tiles of one command, so that it can be refused whole.

mod cache;
mod flood;
mod plan;

pub(super) use cache::VacancyCache;
pub(super) use flood::Vicinity;
pub(super) use plan::{AgentBody, PlacementPlan};
