//! Agents as a game describes and sees them.

mod agent;
mod order;
mod speed;
mod status;
mod teams;

pub use agent::{Agent, Placement};
pub use order::{Destination, Order};
pub use speed::Speed;
pub(crate) use speed::{Pace, Time};
pub use status::Status;
pub(crate) use teams::Teams;
