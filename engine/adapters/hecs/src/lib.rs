//! Keeps a [hecs] world in step with a [throng] simulation.
//!
//! ```
//! use throng::{Agent, Goal, Simulation, Tile};
//! use throng_hecs::{AgentGoal, Bridge, NewAgent};
//!
//! let mut sim = Simulation::from_ascii("......\n.####.\n......")?;
//! let (mut world, mut bridge) = (hecs::World::new(), Bridge::<Tile>::new());
//! let scout = world.spawn((NewAgent(Agent::at((0, 0))), AgentGoal::new(Goal::tile((5, 2)))));
//! while world.satisfies::<&AgentGoal>(scout) {
//!     bridge.step(&mut sim, &mut world);
//! }
//! assert_eq!(*world.get::<&Tile>(scout).unwrap(), Tile::new(5, 2, 0));
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! Beside the components of this crate, an agent's entity has its [`Status`](throng::Status) and its position.

#![warn(clippy::missing_errors_doc)]

mod bridge;
mod components;
mod host;
mod watch;

pub use bridge::Bridge;
pub use components::{AgentGoal, AgentLink, NewAgent, Parked, Rank};
