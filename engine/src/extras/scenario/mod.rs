//! Maps, task lists and scenario files, and a runner that plays them. Needs the feature `scenario`.
//!
//! ```
//! use throng::scenario::Scenario;
//!
//! let scenario = Scenario::parse(r#"
//!     map = "......"
//!     agent = [{ at = [0, 0], goal = [5, 0] }]
//! "#)?;
//! let mut runner = scenario.start()?;
//! while runner.ending().is_none() {
//!     runner.step()?;
//! }
//! assert_eq!(runner.arrival_count(), 1);
//! # Ok::<(), throng::scenario::ScenarioError>(())
//! ```

mod city;
mod crowd;
mod description;
#[cfg(feature = "tiled")]
mod editor;
mod error;
mod file;
mod league;
mod level;
mod map_file;
mod options;
mod random;
mod region;
mod resume;
mod runner;
mod setup;
mod source;
mod stall;
mod storage;
mod stored;
mod targets;
mod tasks;

pub use city::{city, city_of};
pub use description::Scenario;
pub use error::{Cause, ScenarioError};
pub use level::Level;
pub use map_file::{read_level, read_level_from, read_map};
pub use options::{Goals, OnArrival, Options, TiledRules};
pub use runner::{Arrival, Ending, Runner};
pub use tasks::{Task, TaskList};
