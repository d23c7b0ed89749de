//! The world as the game built it: ground, doors, links and fences, and the classes that walk on it. All of it decides results.

mod class;
mod edit;
mod fences;
mod ground;
mod links;
mod stamp;
mod stored;
mod world;

pub use class::Class;
pub(crate) use class::{Abilities, Footing, MAX_BODY_SIZE};
pub use edit::Edit;
pub use fences::Fence;
pub(crate) use fences::{Edge, Fences, OWN_EDGES};
pub(crate) use ground::{Ground, GroundChunk, GroundFlags};
pub(crate) use links::{Link, LinkSet};
pub(crate) use stamp::Stamp;
pub(crate) use world::{ChangedAreas, World};
