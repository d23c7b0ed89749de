//! An agent's states, and the one table of transitions between them. This decides results.
//!
//! [`AgentState`] holds all that an agent knows of its goal: what it is doing, the routes that it holds and whether it
//! has been there before. Each value of it can occur, so no combination of fields needs checking. The public
//! [`Status`](crate::Status) is a summary of it. Being parked is no state: a parked agent keeps the one that it had.
//!
//! The usual life is:
//!
//! ```text
//!       SetOut                Assign            Settle
//! Idle --------> AwaitsRoute --------> Walking --------> Arrived
//!                     ^                                     |
//!                     +-------------- Reroute --------------+   (it was pushed off its goal)
//! ```
//!
//! [`transitions`] has the whole table. To add a state, add its variant, its rows in that table, its bytes in
//! `store/packed.rs`, and under a new version of the rules its numbers in `stored/record.rs`.

mod states;
mod transitions;

pub(crate) use states::{
    AgentState, Blockage, Course, GoalHistory, Hindrance, Objective, OutdatedRoutes, Reachability, RoutePair, WalkState,
};
pub(crate) use transitions::Transition;
