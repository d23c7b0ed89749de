//! Keeps the entities of any ECS in step with a simulation. The adapters for Bevy, hecs and Flecs are built on this.
//!
//! An adapter is a [`Host`]: it says which entities the game has changed, and writes components. The [`Seam`] remembers
//! what each entity shows, so it tells the game's changes from its own, and does work only where the two sides differ.
//!
//! ```text
//! seam.submit(&mut sim, &mut host);       // new entities, goals, parking and despawns become commands
//! sim.step();
//! seam.write_back(&mut sim, &mut host);   // positions, statuses, goals and events go out
//! ```
//!
//! The game may also call the simulation itself, restore it or replace it. The entities follow at the next write-back.
//!
//! New agents get their ids in the order of their ranks, and then of placement, tile, properties and goal. If the ECS does not tell
//! of changes, a [`ChangeTracker`] finds them. A [`WriteBatch`] lets it write positions in the order of its own storage.

mod batch;
mod changes;
mod host;
mod inward;
mod links;
mod outward;
mod seam;

pub use batch::{BatchWalk, WriteBatch};
pub use changes::ChangeTracker;
pub use host::{Components, Host, Position};
pub use seam::{Report, Seam};
