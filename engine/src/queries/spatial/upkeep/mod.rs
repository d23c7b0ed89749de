//! Keeps the entities' clusters small as they move. It only speeds things up.
//!
//! Nothing here is state. It decides by the clock and by what queries have been made, which is sound because it only
//! ever changes who is stored with whom.
//!
//! | File | Job |
//! |---|---|
//! | `maintenance` | Runs the others in turn |
//! | `motion`, `placement` | Take an entity that leaves its cell out of its cluster, and put it into one of the new cell |
//! | `repair`, `repair_queue` | Sort the worst clusters of a cell afresh |
//! | `drift` | Moves single entities between the clusters of a cell |
//! | `controller`, `budget`, `costs` | Decide how much time those last two get, and measure what they take |

mod budget;
mod controller;
mod costs;
mod drift;
mod maintenance;
mod motion;
mod placement;
mod repair;
mod repair_queue;
mod settings;

pub use budget::UpkeepCounters;
pub(crate) use maintenance::EntityMaintenance;
pub use settings::Upkeep;
