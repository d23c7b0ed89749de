//! What an agent can be told to do.

use serde::{Deserialize, Serialize};

use super::Attack;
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
    /// Go there, but turn aside for enemies, stop while one is in range, and then go on. It is [`Order::Go`] followed by
    /// [`Order::Engage`]. If the goal is an enemy, the agent fights no other while that one is on the board.
    AttackMove(Destination, Attack),
    /// Fight like that from now on, whatever the agent is doing, until it is told to go, patrol, stop or hold. One that has
    /// arrived goes after enemies too, and returns. One that is idle, holds or is paused fights only those in range.
    Engage(Attack),
}

impl Order {
    pub(crate) fn destinations(&self) -> &[Destination] {
        match self {
            Order::Go(destination) | Order::Queue(destination) | Order::AttackMove(destination, _) => {
                std::slice::from_ref(destination)
            }
            Order::Patrol(destinations) => destinations,
            Order::Stop | Order::Hold | Order::Pause | Order::Resume | Order::Engage(_) => &[],
        }
    }

    pub(crate) fn attack(&self) -> Option<Attack> {
        if let Order::AttackMove(_, attack) | Order::Engage(attack) = self { Some(*attack) } else { None }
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
