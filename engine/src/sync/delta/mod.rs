//! What a tick changed, for a renderer or an ECS that keeps a copy of the world.

mod lists;
mod sorter;
mod tracker;

pub use lists::{Delta, Relocation};
pub(crate) use tracker::{Presence, Tracker};
