//! Turns what a tick's movement reports into changes of state: arrivals, returns, and the start and end of being blocked.
//!
//! An arrival comes this way. The agent's flow cell is `END`, so the commit reports [`Notice::Reached`]. At a waypoint the
//! agent then sets out again, and else it takes [`Transition::Settle`] and is `Arrived`.

use throng_jobs::Executor;

use super::orders::go_to_next_waypoint;
use super::{Lifecycle, settling};
use crate::agents::state::{Reachability, Transition};
use crate::agents::store::AgentRecord;
use crate::rules::v1;
use crate::{AgentId, Event, Status};

/// A thread judges this many dislodged agents at a time. It only affects speed.
const JUDGED_AGENTS: usize = 64;

/// What movement reports of an agent whose state may have to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    /// One that stood still or was stuck has moved.
    Dislodged,
    /// Its goal may have opened or closed: it took a link, is lost, or may have slipped diagonally past what bars it.
    RouteInDoubt,
    /// It is at the end of its route.
    Reached,
    /// It has waited long for agents that are not going to move. Only version 1 reports this.
    Stuck,
    /// It has been blocked for longer than the game allows.
    GivesUp,
}

impl Notice {
    /// All notices of one kind are applied before any of the next. Obstacles must first move to their agents' new tiles,
    /// and one that is stuck must see who has arrived beside it in this tick.
    fn turn(self) -> u8 {
        match self {
            Notice::Dislodged => 0,
            Notice::RouteInDoubt => 1,
            Notice::Reached => 2,
            Notice::Stuck => 3,
            Notice::GivesUp => 4,
        }
    }
}

/// Changes the agents' states by movement's notices, and empties their list.
pub(crate) fn apply_outcomes(life: &mut Lifecycle<'_>, notices: &mut Vec<(AgentId, Notice)>, executor: &Executor) {
    notices.sort_unstable_by_key(|&(id, notice)| (notice.turn(), id));
    let dislodged = &notices[..notices.partition_point(|&(_, notice)| notice == Notice::Dislodged)];
    // Thousands in a settling crowd may have to look along their ways, so all do that at once.
    let mut may_stay = vec![false; dislodged.len()];
    if let Some(rules) = life.rest {
        executor.for_each_chunk(&mut may_stay, JUDGED_AGENTS, |part, verdicts| {
            for (may_stay, &(id, _)) in verdicts.iter_mut().zip(&dislodged[part * JUDGED_AGENTS..]) {
                *may_stay = settling::may_stay_pushed(life, &life.record(id), rules);
            }
        });
    }
    for (index, (id, notice)) in notices.drain(..).enumerate() {
        let record = life.record(id);
        match notice {
            Notice::Dislodged => {
                life.move_obstacle(&record);
                match life.rest {
                    Some(_) if may_stay[index] => {}
                    Some(rules) => settling::dislodge(life, &record, rules),
                    None => v1::settling::dislodge(life, &record),
                }
            }
            Notice::RouteInDoubt => life.crowd.assignment_queue.extend(record.flags().walks().then_some(id)),
            Notice::Reached => arrive_or_go_on(life, &record),
            Notice::Stuck if v1::settling::is_beside_settled_crowd(life, &record) => arrive_or_go_on(life, &record),
            Notice::Stuck => life.apply(id, Transition::GetStuck),
            Notice::GivesUp if record.status() == Status::Blocked => {
                life.apply(id, Transition::GiveUp);
                life.journal.add(Event::GaveUp { agent: id });
            }
            // It has just settled instead.
            Notice::GivesUp => {}
        }
    }
    life.report_obstacles();
}

/// Reports a walker's first arrival at its goal. It then goes on to its next waypoint, or comes to rest.
pub(crate) fn arrive_or_go_on(life: &mut Lifecycle<'_>, record: &AgentRecord) {
    let state = record.state();
    if state.reachability() != Some(Reachability::Approach) && !state.history().has_arrived() {
        let in_range = life.is_on_target(record, record.tile);
        life.journal.add(Event::Arrived { agent: record.id, at: record.tile, in_range });
        if go_to_next_waypoint(life, record.id, state.goal().expect("a walker has a goal")) {
            return;
        }
    }
    life.change(record.id, |record| {
        record.apply(Transition::Settle);
        record.pace = record.speed.0;
    });
}
