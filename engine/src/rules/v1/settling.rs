//! What becomes of an agent that was pushed or is stuck, under version 1.

use crate::agents::lifecycle::Lifecycle;
use crate::agents::state::{Reachability, Transition};
use crate::agents::store::AgentRecord;
use crate::base::grid::body_bounds;
use crate::routing::RouteKey;
use crate::{Rect, Status};

/// Deals with an agent that stood still or was stuck, and has moved.
pub(crate) fn dislodge(life: &mut Lifecycle<'_>, record: &AgentRecord) {
    match record.followed_route() {
        Some(_) if record.flags().walks() => life.apply(record.id, Transition::GetUnstuck),
        Some(route) if !life.is_on_target(record, record.tile) => return_to_goal(life, record, route),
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
        anchors.tiles().any(|anchor| life.is_on_target(rival, anchor))
    };
    // A large body may push and then wait, so a rival may still be beside the old tiles.
    let around = old_body.widened(1).tiles().filter_map(|tile| arena.record_at(grid.index_of(tile)?));
    let pusher = arena.record_at(record.previous);
    let stays = pusher.is_some_and(|pusher| is_rival(&pusher)) && !life.is_on_target(record, old_body.low());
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

/// Whether an agent whose goal is open stands beside one who has arrived at the same goal.
pub(crate) fn is_beside_settled_crowd(life: &Lifecycle<'_>, record: &AgentRecord) -> bool {
    let (nav, anchor) = (&life.navs[record.nav], record.tile_index);
    let beside = nav.steps(anchor).iter().flat_map(|dir| nav.grid.body(nav.grid.step(anchor, dir), record.size));
    let mut others = beside.filter_map(|tile| life.crowd.arena.record_at(tile));
    record.state().reachability() == Some(Reachability::Open)
        && others.any(|other| other.status() == Status::Arrived && other.goal() == record.goal())
}
