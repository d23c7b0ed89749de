//! Turns what a tick's movement reports into changes of state: arrivals, returns, and the start and end of being blocked.
//!
//! An arrival comes this way. The agent's flow cell is `END`, so the commit reports [`Notice::Reached`]. At a waypoint the
//! agent then sets out again, and else it takes [`Transition::Settle`] and is `Arrived`.

use super::Lifecycle;
use super::orders::go_to_next_waypoint;
use crate::agents::state::{GoalHistory, Reachability, Transition};
use crate::agents::store::AgentRecord;
use crate::base::grid::body_bounds;
use crate::routing::RouteKey;
use crate::{AgentId, Event, Rect, Status, Tile};

/// What movement reports of an agent whose state may have to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    /// One that stood still or was stuck has moved.
    Dislodged,
    /// Its goal may have opened or closed: it took a link, is lost, or may have slipped diagonally past what bars it.
    RouteInDoubt,
    /// It is at the end of its route.
    Reached,
    /// It has waited long for agents that are not going to move.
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
pub(crate) fn apply_outcomes(life: &mut Lifecycle<'_>, notices: &mut Vec<(AgentId, Notice)>) {
    notices.sort_unstable_by_key(|&(id, notice)| (notice.turn(), id));
    for (id, notice) in notices.drain(..) {
        let record = life.record(id);
        match notice {
            Notice::Dislodged => dislodge(life, &record),
            Notice::RouteInDoubt => life.crowd.assignment_queue.extend(record.flags().walks().then_some(id)),
            Notice::Reached => arrive_or_go_on(life, &record),
            Notice::Stuck if is_beside_settled_crowd(life, &record) => arrive_or_go_on(life, &record),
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

fn dislodge(life: &mut Lifecycle<'_>, record: &AgentRecord) {
    life.move_obstacle(record);
    match record.followed_route() {
        Some(_) if record.flags().walks() => life.apply(record.id, Transition::GetUnstuck),
        Some(route) if !is_on_target(life, record, record.tile) => return_to_goal(life, record, route),
        _ => {}
    }
}

/// Sends a settled agent that was pushed off its target back to it.
///
/// Two that have both settled before, for different goals, are *rivals*, and would push each other for ever. So one whose
/// tile a rival wants may settle beside its goal from now on, and one that had only settled beside it stays where it is.
fn return_to_goal(life: &mut Lifecycle<'_>, record: &AgentRecord, route: RouteKey) {
    let (grid, arena) = (&life.world.grid, &life.crowd.arena);
    let is_rival = |other: &AgentRecord| other.flags().has_settled_before() && other.goal() != record.goal();
    let old_body = body_bounds(grid.tile(record.previous), record.size);
    let wants_old_tiles = |rival: &AgentRecord| {
        let overhang = 1 - i32::from(rival.size);
        let anchors = Rect::new(old_body.low().offset(overhang, overhang), old_body.high());
        anchors.tiles().any(|anchor| is_on_target(life, rival, anchor))
    };
    // A large body may push and then wait, so a rival may still be beside the old tiles.
    let around = old_body.widened(1).tiles().filter_map(|tile| arena.record_at(grid.index_of(tile)?));
    let pusher = arena.record_at(record.previous);
    let stays = pusher.is_some_and(|pusher| is_rival(&pusher)) && !is_on_target(life, record, old_body.low());
    if stays || around.filter(is_rival).any(|rival| wants_old_tiles(&rival)) {
        life.routing.contest_goal(route);
    }
    if !stays {
        let tick = life.tick;
        life.change(record.id, |record| {
            record.apply(Transition::Reroute);
            record.since = tick as u32;
        });
    }
}

/// Whether the route that an agent steers by, or last did, ends on `anchor`.
fn is_on_target(life: &Lifecycle<'_>, record: &AgentRecord, anchor: Tile) -> bool {
    record.state().routes().is_some_and(|routes| life.routing.goals[routes.followed].target.contains(anchor))
}

/// Whether an agent whose goal is open stands beside one who has arrived at the same goal.
fn is_beside_settled_crowd(life: &Lifecycle<'_>, record: &AgentRecord) -> bool {
    let (nav, anchor) = (&life.navs[record.nav], record.tile_index);
    let beside = nav.steps(anchor).iter().flat_map(|dir| nav.grid.body(nav.grid.step(anchor, dir), record.size));
    let mut others = beside.filter_map(|tile| life.crowd.arena.record_at(tile));
    record.state().reachability() == Some(Reachability::Open)
        && others.any(|other| other.status() == Status::Arrived && other.goal() == record.goal())
}

/// Reports a walker's first arrival at its goal. It then goes on to its next waypoint, or comes to rest.
fn arrive_or_go_on(life: &mut Lifecycle<'_>, record: &AgentRecord) {
    let state = record.state();
    if state.reachability() != Some(Reachability::Approach) && state.history() != GoalHistory::Arrived {
        let in_range = is_on_target(life, record, record.tile);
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
