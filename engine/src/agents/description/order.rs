//! What an agent can be told to do.

use serde::{Deserialize, Serialize};

use crate::{Goal, GoalId};

/// A goal, given outright or by its handle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Destination {
    /// A goal that stays as it is.
    Goal(Goal),
    /// A goal that the game may [edit](crate::Simulation::set_goal), which redirects all who follow it.
    Shared(GoalId),
}

/// What an agent is to do. A [`Goal`] or a [`GoalId`] converts to [`Order::Go`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Go there, and forget any waypoints.
    Go(Destination),
    /// Go there after the present goal and the waypoints queued before.
    Queue(Destination),
    /// Visit these in turn, for ever.
    Patrol(Vec<Destination>),
    /// Forget the goal and the waypoints. An idle agent still makes way.
    Stop,
    /// Stop, and neither move nor make way until the next order. Others route round.
    Hold,
    /// Stand like an idle agent, and keep the goal and the waypoints.
    Pause,
    /// Go on after [`Order::Pause`].
    Resume,
}

impl Order {
    pub(crate) fn destinations(&self) -> &[Destination] {
        match self {
            Order::Go(destination) | Order::Queue(destination) => std::slice::from_ref(destination),
            Order::Patrol(destinations) => destinations,
            Order::Stop | Order::Hold | Order::Pause | Order::Resume => &[],
        }
    }
}

impl From<Goal> for Destination {
    fn from(goal: Goal) -> Destination {
        Destination::Goal(goal)
    }
}

impl From<GoalId> for Destination {
    fn from(id: GoalId) -> Destination {
        Destination::Shared(id)
    }
}

impl<D: Into<Destination>> From<D> for Order {
    fn from(destination: D) -> Order {
        Order::Go(destination.into())
    }
}
