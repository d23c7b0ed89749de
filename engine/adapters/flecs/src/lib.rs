//! Keeps a [Flecs](flecs_ecs) world in step with a [throng] simulation.
//!
//! ```
//! use flecs_ecs::prelude::*;
//! use throng::{Agent, Goal, Simulation, Tile};
//! use throng_flecs::{AgentGoal, Bridge, NewAgent, TilePosition};
//!
//! let world = World::new();
//! Bridge::<TilePosition>::new(&world, Simulation::from_ascii("......\n.####.\n......")?).system();
//! let scout = world.entity().set(NewAgent(Agent::at((0, 0)))).set(AgentGoal::new(Goal::tile((5, 2))));
//! while scout.has(AgentGoal::id()) {
//!     world.progress();
//! }
//! assert_eq!(scout.cloned::<&TilePosition>().0, Tile::new(5, 2, 0));
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! Observers notice the game's changes, so `set` a component, or call `modified` after writing to it in place. A goal
//! needs neither, unless an observer writes it in the middle of a step.

#![warn(clippy::missing_errors_doc)]

mod bridge;
mod components;
mod host;
mod positions;

pub use bridge::{Bridge, DeferredError, Throng};
pub use components::{AgentGoal, AgentLink, AgentStatus, NewAgent, Parked, Rank, TilePosition};
