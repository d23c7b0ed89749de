//! What a game hears of each tick: events, deltas, and the seam that keeps an ECS in step.

pub(crate) mod delta;
pub mod ecs;
pub(crate) mod events;
