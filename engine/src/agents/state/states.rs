//! The states, and what can be read from any of them.

use crate::Status;
use crate::routing::{ExitPortal, GoalKey, RouteKey};

/// What an agent is doing about its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AgentState {
    /// It has no goal, and makes way. The history is that of its last goal.
    Idle(GoalHistory),
    /// It has no goal, and does not make way.
    Holding(GoalHistory),
    /// It keeps its goal, and stands like an idle agent.
    Paused(Objective),
    /// It keeps its goal, and stands while it fights or waits to.
    Engaged(Objective),
    /// The next tick in which it is on the board assigns it a route.
    AwaitsRoute(Objective, Option<OutdatedRoutes>),
    /// The terrain allows no way, and it stands until one opens.
    Sealed(Objective, RoutePair),
    /// It steers by its route in each tick.
    Walking(Objective, Course, WalkState),
    /// It was blocked for too long, and stands until it gets an order or its goal changes.
    GaveUp(Objective, Course, Blockage),
    /// It has settled on its goal, or beside the crowd on a full one. If it `was_barred`, it came by the terrain's route.
    Arrived { goal: GoalKey, course: Course, was_barred: bool },
    /// It has settled as near as it can get to an unreachable goal. It `had_arrived` if it was once at the goal itself.
    Approached { goal: GoalKey, course: Course, had_arrived: bool },
}

/// How a walker is getting on. It is *stuck* from a long wait for agents that are not going to move, until its next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WalkState {
    Open,
    /// Its way is [barred](Reachability::Barred), but it has yet to walk up to what bars it.
    Advancing,
    Blocked(Blockage),
    /// It walks towards an unreachable goal, and the game still sees it as moving.
    Approaching,
    /// The same once the game has been told that the goal is unreachable.
    ApproachingUnreachable {
        is_stuck: bool,
    },
}

/// Why an agent is [`Status::Blocked`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blockage {
    /// Its navigation view has a way, but it is stuck on it.
    Stuck,
    /// See [`Reachability::Barred`].
    Barred { is_stuck: bool },
}

/// A goal, and what the agent remembers of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Objective {
    pub goal: GoalKey,
    pub history: GoalHistory,
}

/// How far an agent has ever got with its goal. This outlasts being pushed away, so that an arrival is reported once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GoalHistory {
    Fresh,
    /// It has settled as near as it could get.
    Approached,
    /// Its arrival has been reported.
    Arrived,
    /// The same, and it is on its way back after a push. The game goes on seeing it as arrived.
    Returning,
}

impl GoalHistory {
    #[inline]
    pub fn has_arrived(self) -> bool {
        matches!(self, GoalHistory::Arrived | GoalHistory::Returning)
    }
}

/// The routes that an agent holds a reference to. While the goal is [open](Reachability::Open), they are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RoutePair {
    /// To its goal on its own navigation view. It shows when a way opens.
    pub own: RouteKey,
    /// The one that it steers by.
    pub followed: RouteKey,
}

/// The routes of an agent that has set out, and how far it has looked ahead on the one that it follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Course {
    pub routes: RoutePair,
    /// Where it means to leave its chunk. Movement's commit keeps this up, and it is no change of state.
    pub exit_portal: ExitPortal,
}

/// What an agent keeps while its route is found anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutdatedRoutes {
    /// They will often serve again, and without a reference they would be dropped.
    pub routes: RoutePair,
    /// The game goes on seeing it until the answer is known.
    pub hindrance: Option<Hindrance>,
}

/// The statuses of an agent that cannot get to its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hindrance {
    Blocked,
    Unreachable,
}

/// Whether an agent can get to its goal, as the assignment of its route finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reachability {
    /// It can. The numbers start at 1 only for speed: none is then 0, as in the hash.
    Open = 1,
    /// Agents or marks bar it. It follows the terrain's route up to them, and pushes nobody.
    Barred,
    /// The terrain bars it.
    Sealed,
    /// The terrain bars it, and the route that it follows leads to the nearest reachable tile.
    Approach,
}

impl AgentState {
    /// That of a new agent.
    pub const NEW: AgentState = AgentState::Idle(GoalHistory::Fresh);

    /// What the game sees while the agent is on the board.
    #[inline]
    pub fn status(self) -> Status {
        match self {
            AgentState::Idle(_) => Status::Idle,
            AgentState::Holding(_) => Status::Holding,
            AgentState::Paused(_) => Status::Paused,
            AgentState::Engaged(_) => Status::Engaged,
            AgentState::Arrived { .. } => Status::Arrived,
            _ => match self.hindrance() {
                None if self.history() == GoalHistory::Returning => Status::Arrived,
                None => Status::Moving,
                Some(Hindrance::Blocked) => Status::Blocked,
                Some(Hindrance::Unreachable) => Status::Unreachable,
            },
        }
    }

    #[inline]
    pub fn hindrance(self) -> Option<Hindrance> {
        use AgentState::*;
        match self {
            AwaitsRoute(_, outdated) => outdated?.hindrance,
            Walking(.., WalkState::Blocked(_)) | GaveUp(..) => Some(Hindrance::Blocked),
            Walking(.., WalkState::ApproachingUnreachable { .. }) | Sealed(..) | Approached { .. } => {
                Some(Hindrance::Unreachable)
            }
            Walking(.., WalkState::Open | WalkState::Advancing | WalkState::Approaching) => None,
            Idle(_) | Holding(_) | Paused(_) | Engaged(_) | Arrived { .. } => None,
        }
    }

    #[inline]
    pub fn goal(self) -> Option<GoalKey> {
        use AgentState::*;
        match self {
            Idle(_) | Holding(_) => None,
            Paused(it) | Engaged(it) | AwaitsRoute(it, _) | Sealed(it, _) | Walking(it, ..) | GaveUp(it, ..) => {
                Some(it.goal)
            }
            Arrived { goal, .. } | Approached { goal, .. } => Some(goal),
        }
    }

    #[inline]
    pub fn history(self) -> GoalHistory {
        use AgentState::*;
        match self {
            Idle(history) | Holding(history) => history,
            Paused(it) | Engaged(it) | AwaitsRoute(it, _) | Sealed(it, _) | Walking(it, ..) | GaveUp(it, ..) => {
                it.history
            }
            Arrived { .. } | Approached { had_arrived: true, .. } => GoalHistory::Arrived,
            Approached { had_arrived: false, .. } => GoalHistory::Approached,
        }
    }

    #[inline]
    pub fn course(self) -> Option<Course> {
        use AgentState::*;
        match self {
            Walking(_, course, _) | GaveUp(_, course, _) | Arrived { course, .. } | Approached { course, .. } => {
                Some(course)
            }
            Idle(_) | Holding(_) | Paused(_) | Engaged(_) | AwaitsRoute(..) | Sealed(..) => None,
        }
    }

    /// The routes that it holds, even if they are outdated.
    #[inline]
    pub fn routes(self) -> Option<RoutePair> {
        match self {
            AgentState::AwaitsRoute(_, outdated) => Some(outdated?.routes),
            AgentState::Sealed(_, routes) => Some(routes),
            _ => Some(self.course()?.routes),
        }
    }

    /// What the assignment of its present routes found.
    #[inline]
    pub fn reachability(self) -> Option<Reachability> {
        use AgentState::*;
        use WalkState::*;
        match self {
            Idle(_) | Holding(_) | Paused(_) | Engaged(_) | AwaitsRoute(..) => None,
            Walking(.., Open | Blocked(Blockage::Stuck))
            | GaveUp(.., Blockage::Stuck)
            | Arrived { was_barred: false, .. } => Some(Reachability::Open),
            Walking(.., Advancing | Blocked(Blockage::Barred { .. }))
            | GaveUp(.., Blockage::Barred { .. })
            | Arrived { was_barred: true, .. } => Some(Reachability::Barred),
            Sealed(..) => Some(Reachability::Sealed),
            Walking(.., Approaching | ApproachingUnreachable { .. }) | Approached { .. } => {
                Some(Reachability::Approach)
            }
        }
    }

    #[inline]
    pub fn is_stuck(self) -> bool {
        match self {
            AgentState::Walking(.., WalkState::Blocked(blockage)) | AgentState::GaveUp(.., blockage) => {
                blockage != Blockage::Barred { is_stuck: false }
            }
            AgentState::Walking(.., WalkState::ApproachingUnreachable { is_stuck }) => is_stuck,
            _ => false,
        }
    }

    /// Whether it has a goal, and has neither paused nor given up. Only such an agent is assigned routes.
    #[inline]
    pub fn pursues_goal(self) -> bool {
        use AgentState::*;
        matches!(self, AwaitsRoute(..) | Sealed(..) | Walking(..) | Arrived { .. } | Approached { .. })
    }

    /// Whether it has reported its arrival or given up. It then starts afresh if its goal changes.
    #[inline]
    pub fn is_done(self) -> bool {
        self.history().has_arrived() || matches!(self, AgentState::GaveUp(..))
    }

    /// Whether a wait that began while it walked still counts.
    #[inline]
    pub fn keeps_waiting(self) -> bool {
        matches!(self, AgentState::Walking(..) | AgentState::GaveUp(..) | AgentState::Sealed(..))
    }
}
