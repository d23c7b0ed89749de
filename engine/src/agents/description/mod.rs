//! Agents and their goals, as a game describes and sees them.
//!
//! Commands and replays store the public enums by the positions of their variants, so a new variant goes last.

mod agent;
mod attack;
mod group_order;
mod order;
mod policies;
mod speed;
mod status;
mod stored;
mod teams;

pub use agent::Agent;
pub use attack::Attack;
pub use group_order::{Formation, GroupOrder};
pub use order::{Destination, Order};
pub use policies::{GroupSpeed, Occupied, Placement, WhenBlocked};
pub use speed::Speed;
pub(crate) use speed::{Handover, Pace, Time};
pub use status::Status;
pub(crate) use teams::{Hostility, Teams};
