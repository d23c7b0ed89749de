//! The agents: how a game describes them, where they are stored, who stands where, and their life cycle.

pub(crate) mod description;
pub(crate) mod lifecycle;
pub(crate) mod occupancy;
pub(crate) mod store;
