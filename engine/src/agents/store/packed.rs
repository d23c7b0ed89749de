//! An [`AgentState`] spread over narrow columns, so that movement's vector loops can test 64 agents at once.
//!
//! The columns are written from the enum alone, and a test holds the two forms one to one. Snapshots and hashes hold these
//! values, so what [`PackedState::new`] gives for an existing state must never change.

use crate::Status;
use crate::agents::state::{
    AgentState, Blockage, Course, GoalHistory, Hindrance, Objective, OutdatedRoutes, Reachability, RoutePair, WalkState,
};
use crate::routing::{ExitPortal, GoalKey, RouteKey};

bitflags::bitflags! {
    /// The questions that hot loops ask of an agent, a bit for each. Read it through its methods.
    ///
    /// ```text
    /// bit  7         6                5       4         3       2                  1         0
    ///      RETURNS   SETTLED_BEFORE   STUCK   GAVE_UP   FLIES   ARRIVAL_REPORTED   SETTLED   WALKS
    /// ```
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct AgentFlags: u8 {
        /// [`AgentState::Walking`]
        const WALKS = 1;
        /// [`AgentState::Arrived`] or [`AgentState::Approached`]
        const SETTLED = 2;
        /// [`GoalHistory::Arrived`]
        const ARRIVAL_REPORTED = 4;
        /// The one bit that comes from the agent's class, and not from its state.
        const FLIES = 8;
        /// [`AgentState::GaveUp`]
        const GAVE_UP = 16;
        /// [`AgentState::is_stuck`]
        const STUCK = 32;
        /// Any history but [`GoalHistory::Fresh`]
        const SETTLED_BEFORE = 64;
        /// [`GoalHistory::Returning`]
        const RETURNS = 128;
    }
}

impl AgentFlags {
    /// Whether it steers by its route in each tick.
    #[inline(always)]
    pub fn walks(self) -> bool {
        self.contains(AgentFlags::WALKS)
    }

    /// Whether it rests at the end of its route.
    #[inline(always)]
    pub fn is_settled(self) -> bool {
        self.contains(AgentFlags::SETTLED)
    }

    /// Whether it walks or has settled. Its route counts it then.
    #[inline(always)]
    pub fn follows_route(self) -> bool {
        self.intersects(AgentFlags::WALKS | AgentFlags::SETTLED)
    }

    /// Whether it has waited long for agents that are not going to move.
    #[inline(always)]
    pub fn is_stuck(self) -> bool {
        self.contains(AgentFlags::STUCK)
    }

    /// Whether it passes through other agents. It is then not in the occupancy grid.
    #[inline(always)]
    pub fn flies(self) -> bool {
        self.contains(AgentFlags::FLIES)
    }

    /// Whether it has ever settled for its present goal, if only as near as it could get.
    #[inline(always)]
    pub fn has_settled_before(self) -> bool {
        self.contains(AgentFlags::SETTLED_BEFORE)
    }

    /// See [`AgentState::is_done`].
    #[inline(always)]
    pub fn is_done(self) -> bool {
        self.intersects(AgentFlags::ARRIVAL_REPORTED | AgentFlags::GAVE_UP)
    }
}

/// One agent's values of the columns that hold its state. Most combinations stand for no state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedState {
    pub status: Status,
    pub flags: AgentFlags,
    pub reachability: Option<Reachability>,
    pub goal: Option<GoalKey>,
    pub own_route: Option<RouteKey>,
    pub route: Option<RouteKey>,
    pub exit_portal: ExitPortal,
}

impl PackedState {
    #[inline]
    pub fn new(state: AgentState, flies: bool) -> PackedState {
        let mut flags = AgentFlags::empty();
        flags.set(AgentFlags::WALKS, matches!(state, AgentState::Walking(..)));
        flags.set(AgentFlags::SETTLED, matches!(state, AgentState::Arrived { .. } | AgentState::Approached { .. }));
        flags.set(AgentFlags::ARRIVAL_REPORTED, state.history().has_arrived());
        flags.set(AgentFlags::RETURNS, state.history() == GoalHistory::Returning);
        flags.set(AgentFlags::FLIES, flies);
        flags.set(AgentFlags::GAVE_UP, matches!(state, AgentState::GaveUp(..)));
        flags.set(AgentFlags::STUCK, state.is_stuck());
        flags.set(AgentFlags::SETTLED_BEFORE, state.history() != GoalHistory::Fresh);
        PackedState {
            status: state.status(),
            flags,
            reachability: state.reachability(),
            goal: state.goal(),
            own_route: state.routes().map(|routes| routes.own),
            route: state.routes().map(|routes| routes.followed),
            exit_portal: state.course().map_or(ExitPortal::NONE, |course| course.exit_portal),
        }
    }

    /// The state that packs to exactly these values, if any does.
    pub fn checked_unpack(self) -> Option<AgentState> {
        let may_return = |state| matches!(state, AgentState::AwaitsRoute(..) | AgentState::Walking(..));
        let state = self.unpack().filter(|&state| state.history() != GoalHistory::Returning || may_return(state))?;
        (PackedState::new(state, self.flags.flies()) == self).then_some(state)
    }

    /// The state that these values were packed from. It reads only as many of them as tell the states apart.
    #[inline]
    pub(super) fn unpack(self) -> Option<AgentState> {
        let PackedState { status, flags, exit_portal, .. } = self;
        let history = match (flags.contains(AgentFlags::ARRIVAL_REPORTED), flags.has_settled_before()) {
            (true, _) if flags.contains(AgentFlags::RETURNS) => GoalHistory::Returning,
            (true, _) => GoalHistory::Arrived,
            (false, true) => GoalHistory::Approached,
            (false, false) => GoalHistory::Fresh,
        };
        let Some(goal) = self.goal else {
            return Some(if status == Status::Holding {
                AgentState::Holding(history)
            } else {
                AgentState::Idle(history)
            });
        };
        let objective = Objective { goal, history };
        let routes = self.own_route.zip(self.route).map(|(own, followed)| RoutePair { own, followed });
        let Some(reachability) = self.reachability else {
            let hindrance = match status {
                Status::Paused => return Some(AgentState::Paused(objective)),
                Status::Engaged => return Some(AgentState::Engaged(objective)),
                Status::Blocked => Some(Hindrance::Blocked),
                Status::Unreachable => Some(Hindrance::Unreachable),
                _ => None,
            };
            return Some(AgentState::AwaitsRoute(objective, routes.map(|routes| OutdatedRoutes { routes, hindrance })));
        };
        let (course, is_stuck) = (Course { routes: routes?, exit_portal }, flags.is_stuck());
        let walk = match reachability {
            Reachability::Sealed => return Some(AgentState::Sealed(objective, course.routes)),
            Reachability::Open if is_stuck => WalkState::Blocked(Blockage::Stuck),
            Reachability::Open => WalkState::Open,
            Reachability::Barred if flags.walks() && status != Status::Blocked => WalkState::Advancing,
            Reachability::Barred => WalkState::Blocked(Blockage::Barred { is_stuck }),
            Reachability::Approach if status != Status::Unreachable => WalkState::Approaching,
            Reachability::Approach => WalkState::ApproachingUnreachable { is_stuck },
        };
        Some(match walk {
            _ if flags.walks() => AgentState::Walking(objective, course, walk),
            WalkState::Blocked(blockage) if !flags.is_settled() => AgentState::GaveUp(objective, course, blockage),
            WalkState::Open | WalkState::Advancing | WalkState::Blocked(_) => {
                AgentState::Arrived { goal, course, was_barred: reachability == Reachability::Barred }
            }
            WalkState::Approaching | WalkState::ApproachingUnreachable { .. } => {
                AgentState::Approached { goal, course, had_arrived: history.has_arrived() }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::state::Transition;

    const REACHABILITIES: [Reachability; 4] =
        [Reachability::Open, Reachability::Barred, Reachability::Sealed, Reachability::Approach];

    fn some_portal() -> ExitPortal {
        ExitPortal::from_bits(7)
    }

    /// Those that version 1 uses.
    fn transitions() -> Vec<Transition> {
        use Transition::*;
        let (goal, routes) = (GoalKey::LOWEST, RoutePair { own: RouteKey::LOWEST, followed: RouteKey::LOWEST });
        let mut all = vec![SetOut(goal), TradePlace(goal), Stop, Hold, Pause, Resume, Reroute];
        all.extend([GoalMoved(ExitPortal::NONE), GoalMoved(some_portal()), GetStuck, GetUnstuck, Settle, GiveUp]);
        all.extend(REACHABILITIES.map(|reachability| Assign(reachability, routes)));
        all
    }

    /// All states that the table leads to from a new agent's, with the exit portals that movement can give a walker.
    fn reached_states(transitions: &[Transition]) -> Vec<AgentState> {
        let (mut states, mut next) = (vec![AgentState::NEW], 0);
        while let Some(&state) = states.get(next) {
            let mut onward: Vec<_> = transitions.iter().map(|&transition| state.after(transition)).collect();
            if let AgentState::Walking(objective, course, walk) = state {
                onward.push(AgentState::Walking(objective, Course { exit_portal: some_portal(), ..course }, walk));
            }
            for state in onward {
                if !states.contains(&state) {
                    states.push(state);
                }
            }
            next += 1;
        }
        states
    }

    #[test]
    fn the_values_that_unpack_are_exactly_the_states_that_occur() {
        use Status::*;
        let all = [transitions(), vec![Transition::Return, Transition::Advance, Transition::Engage]].concat();
        let (reached, mut unpacked_count) = (reached_states(&all), 0);
        for status in [Idle, Moving, Blocked, Arrived, Unreachable, Holding, Paused, Parked, Engaged] {
            for reachability in REACHABILITIES.map(Some).into_iter().chain([None]) {
                for (bits, present) in (0..=u8::MAX).flat_map(|bits| (0..16).map(move |present| (bits, present))) {
                    let packed = PackedState {
                        status,
                        flags: AgentFlags::from_bits(bits).unwrap(),
                        reachability,
                        goal: (present & 1 != 0).then_some(GoalKey::LOWEST),
                        own_route: (present & 2 != 0).then_some(RouteKey::LOWEST),
                        route: (present & 4 != 0).then_some(RouteKey::LOWEST),
                        exit_portal: if present & 8 != 0 { some_portal() } else { ExitPortal::NONE },
                    };
                    if let Some(state) = packed.checked_unpack() {
                        assert!(reached.contains(&state), "{state:?} never occurs");
                        unpacked_count += 1;
                    }
                }
            }
        }
        assert_eq!(unpacked_count, 2 * reached.len(), "each state has one form on foot and one in flight");
    }

    /// A transition as version 1 defines it, on the fields that it hashes and saves.
    fn by_version_1(mut it: PackedState, transition: Transition) -> PackedState {
        use AgentFlags as F;
        const HISTORY: F = F::ARRIVAL_REPORTED.union(F::SETTLED_BEFORE);
        let lose_way = |it: &mut PackedState| {
            (it.flags, it.reachability, it.exit_portal) = (it.flags & HISTORY, None, ExitPortal::NONE);
            it.status = if it.status == Status::Arrived { Status::Moving } else { it.status };
        };
        let halt = |it: &mut PackedState, status, goal| {
            lose_way(it);
            (it.status, it.goal, it.own_route, it.route) = (status, goal, None, None);
        };
        let (goal, walks, approaches) = (it.goal, it.flags.walks(), it.reachability == Some(Reachability::Approach));
        let pursues = goal.is_some() && it.status != Status::Paused && !it.flags.contains(F::GAVE_UP);
        match transition {
            Transition::SetOut(goal) => {
                halt(&mut it, Status::Moving, Some(goal));
                it.flags -= HISTORY;
            }
            Transition::TradePlace(goal) => halt(&mut it, Status::Moving, Some(goal)),
            Transition::Stop => halt(&mut it, Status::Idle, None),
            Transition::Hold => halt(&mut it, Status::Holding, None),
            Transition::Pause if goal.is_some() => halt(&mut it, Status::Paused, goal),
            Transition::Resume if it.status == Status::Paused => it.status = Status::Moving,
            Transition::Reroute if pursues => lose_way(&mut it),
            Transition::GoalMoved(_) if goal.is_some() && it.flags.is_done() => {
                lose_way(&mut it);
                it.flags -= HISTORY;
            }
            Transition::GoalMoved(exit_portal) if it.flags.follows_route() => it.exit_portal = exit_portal,
            Transition::Assign(reachability, routes) if pursues => {
                lose_way(&mut it);
                it.flags.set(F::WALKS, reachability != Reachability::Sealed);
                (it.reachability, it.own_route, it.route) =
                    (Some(reachability), Some(routes.own), Some(routes.followed));
                it.status = match (reachability, it.status) {
                    (Reachability::Barred, _) => Status::Blocked,
                    (Reachability::Sealed, _) => Status::Unreachable,
                    (Reachability::Approach, Status::Blocked | Status::Unreachable) => Status::Unreachable,
                    _ => Status::Moving,
                };
            }
            Transition::GetStuck if walks => {
                it.flags |= F::STUCK;
                it.status = if approaches { Status::Unreachable } else { Status::Blocked };
            }
            Transition::GetUnstuck if walks => {
                it.flags -= F::STUCK;
                it.status = if it.reachability == Some(Reachability::Open) { Status::Moving } else { it.status };
            }
            Transition::Settle if walks => {
                it.flags = (it.flags - F::WALKS - F::STUCK) | F::SETTLED;
                it.flags |= if approaches { F::SETTLED_BEFORE } else { HISTORY };
                it.status = if approaches { Status::Unreachable } else { Status::Arrived };
            }
            Transition::GiveUp if walks && it.status == Status::Blocked => {
                it.flags = (it.flags - F::WALKS) | F::GAVE_UP
            }
            _ => {}
        }
        it
    }

    #[test]
    fn each_transition_from_each_state_gives_the_fields_of_version_1() {
        for state in reached_states(&transitions()) {
            for transition in transitions() {
                let expected = by_version_1(PackedState::new(state, false), transition);
                assert_eq!(PackedState::new(state.after(transition), false), expected, "{transition:?} from {state:?}");
            }
        }
    }
}
