//! Navigation views: the world as one kind of agent finds it. They say which steps are possible, what those cost, and what
//! is connected.
//!
//! A view, or *nav* for short, is derived from the terrain chunk by chunk, and an edit rebuilds only the chunks near it.
//! Chunks are immutable and shared, so deferred work can hold on to the version that it began with. A view's content
//! decides results. How it is built and cached changes only speed.

mod build;
mod cache;
mod chunk;
mod corridors;
mod fences;
mod regions;
mod registry;
mod span;
mod stored;
mod view;

pub(crate) use cache::{NavCache, update_alone};
pub(crate) use chunk::{NavChunk, TileFlags};
pub(crate) use corridors::{Corridor, CorridorEnd, CorridorTile};
pub(crate) use regions::{Component, NavRegions};
pub(crate) use registry::{NavId, Navs, Profile};
pub(crate) use view::{Nav, NavBuildContext, NavUpdate, Sibling};
