//! The table of transitions. Every change of an agent's state goes through it. This decides results.
//!
//! | Transition | From | To |
//! |---|---|---|
//! | `SetOut` | any | `AwaitsRoute`, with a fresh history |
//! | `TradePlace` | any | `AwaitsRoute`, with the old history |
//! | `Stop`, `Hold` | any | `Idle`, `Holding` |
//! | `Pause` | any with a goal | `Paused` |
//! | `Resume` | `Paused` | `AwaitsRoute` |
//! | `Engage` | pursuing | `Engaged` |
//! | `Disengage` | `Engaged` | `AwaitsRoute` |
//! | `Reroute` | pursuing | `AwaitsRoute`, keeping its routes |
//! | `Return` | `AwaitsRoute`, having arrived | the same, and returning |
//! | `GoalMoved` | `Paused` or `Engaged`, and done | the same, with a fresh history |
//! | | any other that is done | `AwaitsRoute`, with a fresh history, keeping its routes |
//! | | `Walking`, `Approached` | the same, with another exit portal |
//! | `Assign` open | pursuing | `Walking(Open)` |
//! | `Assign` barred | pursuing | `Walking(Blocked(Barred))` |
//! | `Assign` sealed | pursuing | `Sealed` |
//! | `Assign` approach | pursuing, and hindered | `Walking(ApproachingUnreachable)` |
//! | | pursuing | `Walking(Approaching)` |
//! | `GetStuck` | `Walking(Open)` | `Walking(Blocked(Stuck))` |
//! | | `Walking`, barred | `Walking(Blocked(Barred))`, stuck |
//! | | `Walking`, approaching | `Walking(ApproachingUnreachable)`, stuck |
//! | `GetUnstuck` | `Walking(Blocked(Stuck))` | `Walking(Open)` |
//! | | any other `Walking` | the same, not stuck |
//! | `Advance` | `Walking(Blocked(Barred))`, not stuck | `Walking(Advancing)` |
//! | `Settle` | `Walking`, approaching | `Approached` |
//! | | any other `Walking` | `Arrived` |
//! | `GiveUp` | `Walking(Blocked)` | `GaveUp` |
//!
//! The first row that fits applies, and without one the state stays as it is. [Pursuing](AgentState::pursues_goal) and
//! [done](AgentState::is_done) each stand for several states. An agent goes on returning only through `TradePlace`,
//! `Assign` and the transitions of a walker. Version 1 has no `Return`, `Advance` or `Engage`.

use super::{AgentState, Blockage, Course, GoalHistory, Objective, OutdatedRoutes, Reachability, RoutePair, WalkState};
use crate::routing::{ExitPortal, GoalKey};

/// What can happen to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transition {
    // From commands.
    /// An order or the next waypoint gives it a goal.
    SetOut(GoalKey),
    Stop,
    Hold,
    Pause,
    Resume,
    /// Its route no longer fits: it was put on another tile, pushed off its goal, or given other keys or another team.
    Reroute,

    // From the start of a tick.
    /// Its goal was edited, or follows an agent that moved. This carries its exit portal, revised for that.
    GoalMoved(ExitPortal),
    /// It has traded its place in a group for this one.
    TradePlace(GoalKey),
    Assign(Reachability, RoutePair),
    /// It has an enemy in range, or can get no nearer to one.
    Engage,
    Disengage,

    // From movement.
    /// It has waited long for agents that are not going to move.
    GetStuck,
    /// It has moved after a long wait. An ordinary step takes no transition.
    GetUnstuck,
    /// It was pushed off its goal, and has been rerouted.
    Return,
    /// Its way is barred, and it is still getting somewhere.
    Advance,
    /// It is at the end of its route.
    Settle,
    /// It has been blocked for longer than the game allows.
    GiveUp,
}

impl AgentState {
    /// The state after a transition.
    #[inline]
    #[must_use]
    pub fn after(self, transition: Transition) -> AgentState {
        use AgentState::*;
        use Transition::*;
        use WalkState::*;
        let history = if self.history().has_arrived() { GoalHistory::Arrived } else { self.history() };
        let kept = |goal| Objective { goal, history };
        let continued = |goal| Objective { goal, history: self.history() };
        let fresh = |goal| Objective { goal, history: GoalHistory::Fresh };
        let outdated = || self.routes().map(|routes| OutdatedRoutes { routes, hindrance: self.hindrance() });

        match (transition, self, self.goal()) {
            (SetOut(goal), ..) => AwaitsRoute(fresh(goal), None),
            (TradePlace(goal), ..) => AwaitsRoute(continued(goal), None),
            (Stop, ..) => Idle(history),
            (Hold, ..) => Holding(history),
            (Pause, _, Some(goal)) => Paused(kept(goal)),
            (Resume, Paused(objective), _) | (Disengage, Engaged(objective), _) => AwaitsRoute(objective, None),
            (Engage, _, Some(goal)) if self.pursues_goal() => Engaged(kept(goal)),
            (Reroute, _, Some(goal)) if self.pursues_goal() => AwaitsRoute(kept(goal), outdated()),
            (Return, AwaitsRoute(_, outdated), Some(goal)) if history.has_arrived() => {
                AwaitsRoute(Objective { goal, history: GoalHistory::Returning }, outdated)
            }

            (GoalMoved(_), Paused(_), Some(goal)) if self.is_done() => Paused(fresh(goal)),
            (GoalMoved(_), Engaged(_), Some(goal)) if self.is_done() => Engaged(fresh(goal)),
            (GoalMoved(_), _, Some(goal)) if self.is_done() => AwaitsRoute(fresh(goal), outdated()),
            (GoalMoved(exit_portal), Walking(objective, course, walk), _) => {
                Walking(objective, Course { exit_portal, ..course }, walk)
            }
            (GoalMoved(exit_portal), Approached { goal, course, had_arrived }, _) => {
                Approached { goal, course: Course { exit_portal, ..course }, had_arrived }
            }

            (Assign(reachability, routes), _, Some(goal)) if self.pursues_goal() => {
                let walking = |walk| Walking(continued(goal), Course { routes, exit_portal: ExitPortal::NONE }, walk);
                match (reachability, self.hindrance()) {
                    (Reachability::Open, _) => walking(Open),
                    (Reachability::Barred, _) => walking(Blocked(Blockage::Barred { is_stuck: false })),
                    (Reachability::Sealed, _) => Sealed(kept(goal), routes),
                    (Reachability::Approach, Some(_)) => walking(ApproachingUnreachable { is_stuck: false }),
                    (Reachability::Approach, None) => walking(Approaching),
                }
            }

            (GetStuck | GetUnstuck, Walking(objective, course, walk), _) => {
                let walk = match (walk, transition == GetStuck) {
                    (Open | Blocked(Blockage::Stuck), true) => Blocked(Blockage::Stuck),
                    (Open | Blocked(Blockage::Stuck), false) => Open,
                    (Advancing, false) => Advancing,
                    (Advancing | Blocked(Blockage::Barred { .. }), is_stuck) => Blocked(Blockage::Barred { is_stuck }),
                    (Approaching, false) => Approaching,
                    (Approaching | ApproachingUnreachable { .. }, is_stuck) => ApproachingUnreachable { is_stuck },
                };
                Walking(objective, course, walk)
            }
            (Advance, Walking(objective, course, Blocked(Blockage::Barred { is_stuck: false })), _) => {
                Walking(objective, course, Advancing)
            }
            (Settle, Walking(_, course, Approaching | ApproachingUnreachable { .. }), Some(goal)) => {
                Approached { goal, course, had_arrived: history == GoalHistory::Arrived }
            }
            (Settle, Walking(_, course, walk), Some(goal)) => {
                Arrived { goal, course, was_barred: matches!(walk, Advancing | Blocked(Blockage::Barred { .. })) }
            }
            (GiveUp, Walking(_, course, Blocked(blockage)), Some(goal)) => GaveUp(kept(goal), course, blockage),

            (Pause | Resume | Engage | Disengage | Reroute | Return | GoalMoved(_) | Assign(..), ..)
            | (GetStuck | GetUnstuck | Advance | Settle | GiveUp, ..) => self,
        }
    }
}
