//! A Bevy plugin that keeps entities in step with a [throng] simulation. Start at [`ThrongPlugin`].
//!
//! ```
//! use bevy_app::App;
//! use bevy_time::{TimePlugin, TimeUpdateStrategy};
//! use throng::{Agent, Goal, Simulation, Tile};
//! use throng_bevy::{AgentGoal, NewAgent, Throng, ThrongPlugin, TilePosition};
//!
//! let mut app = App::new();
//! app.add_plugins((TimePlugin, ThrongPlugin::default()))
//!     .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
//!     .insert_resource(Throng::new(Simulation::from_ascii("......\n.####.\n......")?));
//! let scout = app.world_mut().spawn((NewAgent(Agent::at((0, 0))), AgentGoal::new(Goal::tile((5, 2))))).id();
//! while app.world().entity(scout).contains::<AgentGoal>() {
//!     app.update();
//! }
//! assert_eq!(app.world().get::<TilePosition>(scout).unwrap().tile(), Tile::new(5, 2, 0));
//! # Ok::<(), throng::Error>(())
//! ```
//!
//! With the feature `render`, the simulation's kernels run on the GPU device that Bevy renders with. The feature `debug` adds
//! `ThrongDebugPlugin`, which draws flow, prices and goals.
//!
//! In a 2D [`TileLayout`], a transform keeps the z that the game gives it, and gets that of its layer added. In 3D the plugin sets the
//! whole translation, so put a mesh that needs an offset in a child.

#![warn(clippy::missing_errors_doc)]

mod components;
#[cfg(feature = "debug")]
mod debug;
mod disabled;
mod drawing;
mod host;
mod messages;
mod plugin;
#[cfg(feature = "render")]
mod render;
mod resources;
mod targets;

pub use components::{AgentGoal, AgentLink, AgentStatus, NewAgent, Parked, Rank, TilePosition};
#[cfg(feature = "debug")]
pub use debug::{DebugOverlays, ThrongDebugPlugin};
pub use drawing::{Depth, Forward, TickFraction, TileLayout};
pub use messages::{AgentEvent, Refusal};
pub use plugin::{ThrongPlugin, ThrongSystems, write_back};
pub use resources::{Links, Throng};
