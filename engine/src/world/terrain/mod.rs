//! The world as the game built it: ground, doors and links, and the classes that walk on it. All of it decides results.

mod class;
mod edit;
mod ground;
mod links;
mod stamp;
mod stored;
mod world;

pub use class::Class;
pub(crate) use class::{Abilities, Footing, MAX_BODY_SIZE};
pub use edit::Edit;
pub(crate) use ground::{Ground, GroundChunk, GroundFlags};
pub(crate) use links::{Link, LinkSet};
pub(crate) use stamp::Stamp;
pub(crate) use world::{ChangedAreas, World};
