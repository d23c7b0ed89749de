//! Settings to change only after measuring. The defaults suit most games.
//!
//! | Setting | Trades | Peers must agree |
//! |---|---|---|
//! | [`Builder::route_budget`] | How soon crowds react, against the time of a tick | Yes |
//! | [`Builder::route_memory`] | How direct the routes are, against memory | Yes |
//! | [`Scheduling`] | Work stealing, against a fixed share for each thread | No |
//! | [`AgentUpkeep`], [`Upkeep`] | The time of spatial queries, against that of keeping storage in order | No |
//!
//! Those on which peers need not agree are hints. A later release may change their defaults, or ignore one whose
//! mechanism it no longer has. [`Simulation::timings`] and [`UpkeepCounters`] show their effect.
//!
//! [`Builder::route_budget`]: crate::Builder::route_budget
//! [`Builder::route_memory`]: crate::Builder::route_memory
//! [`Simulation::timings`]: crate::Simulation::timings

pub use crate::agents::store::AgentUpkeep;
pub use crate::movement::Scheduling;
pub use crate::queries::spatial::upkeep::{Upkeep, UpkeepCounters};
