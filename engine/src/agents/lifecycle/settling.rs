//! Where an agent may stay, though it is not on its goal, and what becomes of one that is pushed. This decides results.
//!
//! The goal's arrival field gives out places as agents come, and makes the crowd round. But other crowds, large bodies
//! and narrow ways can keep an agent from the place that it is led to. One test then decides, whatever the sizes and
//! the terrain: go straight from the agent to the goal, or by its route. If settled agents cover nearly all of it, the agent is at
//! the rim of a crowd that reaches the goal, and is as near as it need be.

use smallvec::SmallVec;

use super::Lifecycle;
use super::gaps::is_before_gap;
use crate::agents::state::{Reachability, Transition};
use crate::agents::store::AgentRecord;
use crate::base::direction::Dirs;
use crate::base::grid::{TileIndex, body_bounds};
use crate::routing::{RouteEnd, RouteKey};
use crate::rules::RestRules;
use crate::{Goal, Status};

/// No crowd is deeper than this.
const LONGEST_WAY_STEPS: usize = 4096;

/// A way that has had this many more vacant tiles than settled ones leads out of the crowd.
const WIDEST_GAP_TILES: u32 = 6;

/// Whether an agent that has been pushed had settled, and keeps its new tile.
pub(super) fn may_stay_pushed(life: &Lifecycle<'_>, record: &AgentRecord, rules: &RestRules) -> bool {
    // A large body that cannot get to its goal anyway leaves the way open that it has just cleared.
    let is_cut_off = record.size > 1 && record.status() == Status::Unreachable;
    let is_in_crowd = || life.group_of(record).is_none() && may_settle(life, record, rules);
    record.followed_route().is_some()
        && !record.flags().walks()
        && (life.is_on_target(record, record.tile) || is_cut_off || is_in_crowd())
}

/// Deals with any other agent that stood still or was stuck, and has moved.
pub(super) fn dislodge(life: &mut Lifecycle<'_>, record: &AgentRecord, rules: &RestRules) {
    match record.followed_route() {
        Some(_) if record.flags().walks() => life.change(record.id, |record| {
            record.apply(Transition::GetUnstuck);
            record.apply(Transition::Advance);
        }),
        Some(route) => return_to_goal(life, record, route, rules),
        None if matches!(record.status(), Status::Moving | Status::Arrived | Status::Engaged) => {}
        None => {
            life.change(record.id, |record| record.strikes = record.strikes.max(1));
            if !life.crowd.knots.homes.contains_key(&record.id) {
                life.crowd.knots.homes.insert(record.id, record.previous);
            }
        }
    }
}

/// Sends a settled agent back to its goal, unless that would only start a fight for it.
fn return_to_goal(life: &mut Lifecycle<'_>, record: &AgentRecord, route: RouteKey, rules: &RestRules) {
    if life.group_of(record).is_some() {
        if may_change_place(life, record, rules) {
            return take_tile_as_place(life, record);
        }
    } else if life.routing.goals[route].target.most_tiles() > 1 && record.strikes > 1 {
        // An arrival field then leads it to a tile of the goal that nobody else has.
        life.routing.contest_goal(route);
    }
    // In a packed crowd each return pushes many, so those who have no tile of their own give up soon. So do those
    // whose places large bodies may have taken.
    let strikes = if life.routing.goals.is_shared(route) {
        2 * rules.look_strikes
    } else if life.group_of(record).is_some() && life.crowd.arena.has_large_bodies() {
        rules.look_strikes
    } else {
        1
    };
    let tick = life.tick;
    life.change(record.id, |record| {
        record.apply(Transition::Reroute);
        record.apply(Transition::Return);
        (record.since, record.head_start) = (tick as u32, 0);
        record.strikes = record.strikes.max(rules.gentle_strikes.min(record.strikes + strikes));
        record.setback = record.setback.saturating_add(rules.step_setback);
    });
}

/// Whether an agent's goal is one tile, which it can never have: it would overlap the one tile of somebody else's, who
/// has been there before and is there now.
fn has_rival(life: &Lifecycle<'_>, record: &AgentRecord) -> bool {
    let goals = &life.routing.goals;
    let own_tile = |it: &AgentRecord| {
        let route =
            it.followed_route().filter(|&route| goals[route].target.most_tiles() == 1 && !goals.is_shared(route))?;
        life.world.grid.index_of(goals[route].target.bounds.low())
    };
    let is_rival =
        |other: AgentRecord| other.flags().has_settled_before() && own_tile(&other) == Some(other.tile_index);
    own_tile(record).is_some_and(|anchor| others_under(life, record, anchor).any(is_rival))
}

/// Whether a walker that is held up, or a settled agent that was pushed, may stay where it stands.
pub(crate) fn may_settle(life: &Lifecycle<'_>, record: &AgentRecord, rules: &RestRules) -> bool {
    let (Some(route), goals) = (record.followed_route(), &life.routing.goals) else { return false };
    let has_tried_enough = has_tried_enough(record, rules);
    let is_full = || goals.crowd_area(route, life.navs) >= goals[route].target.most_tiles();
    if record.state().reachability() == Some(Reachability::Barred) || record.flags().flies() {
        false
    } else if life.group_of(record).is_some() {
        // The places of a group leave gaps where sizes differ.
        may_change_place(life, record, rules)
            && (is_way_crowded(life, record, route, 1) || is_near_place(life, record, route))
    } else if goals.is_shared(route) {
        goals.has_settlers(route)
            && is_way_crowded(life, record, route, rules.settled_per_gap)
            && (has_tried_enough || (is_full() && is_within_reach(life, record, route)))
    } else {
        has_rival(life, record) && is_way_crowded(life, record, route, 1)
    }
}

/// Whether a walker for which no plan was found settles, and is not blocked, since it shares a goal that is covered.
pub(crate) fn may_settle_at_last(life: &Lifecycle<'_>, record: &AgentRecord) -> bool {
    let is_full = |route| life.routing.goals.is_shared(route) && is_way_crowded(life, record, route, 1);
    record.state().reachability() != Some(Reachability::Barred) && record.followed_route().is_some_and(is_full)
}

/// Makes the tile that a member of a group stands on its place.
pub(crate) fn take_tile_as_place(life: &mut Lifecycle<'_>, record: &AgentRecord) {
    let place = Goal { rally: life.group_of(record), ..Goal::tile(record.tile) };
    let goal = life.routing.goals.intern(&place, Default::default());
    life.change(record.id, |record| {
        record.apply(Transition::TradePlace(goal));
        record.apply(Transition::Return);
    });
}

fn is_near_place(life: &Lifecycle<'_>, record: &AgentRecord, route: RouteKey) -> bool {
    let mut way = life.routing.walk(route, &life.navs[record.nav], record.tile_index, RouteEnd::TargetByLine);
    way.nth(WIDEST_GAP_TILES as usize * usize::from(record.size)).is_none() && way.has_ended()
}

/// Whether a member of a group is no longer held to the place that it was given. Large bodies cannot squeeze past each
/// other, so where there are many, or it has tried for long, it takes a place that it can get.
pub(super) fn may_change_place(life: &Lifecycle<'_>, record: &AgentRecord, rules: &RestRules) -> bool {
    let (arena, group) = (&life.crowd.arena, life.group_of(record));
    let around = body_bounds(record.tile, record.size).widened(rules.sidestep_tiles as i32).tiles();
    let anchored = around.filter_map(|tile| {
        let tile_index = arena.grid.index_of(tile)?;
        let slot = arena.occupancy.get(tile_index)?;
        let agents = &arena.clusters[slot.cluster()];
        (agents.size[slot.lane()] > 1 && agents.tile_index[slot.lane()] == tile_index).then(|| arena.get(slot))
    });
    let fewest = if record.strikes >= rules.gentle_strikes { 0 } else { rules.sorted_bodies };
    let is_in_a_gaps_way = || {
        record.strikes < rules.gentle_strikes
            && is_before_gap(life.world, &life.navs[record.nav], record.tile_index, rules.gap_clearance_tiles)
    };
    arena.has_large_bodies()
        && anchored.filter(|other| life.group_of(other) == group).nth(fewest).is_some()
        && !is_in_a_gaps_way()
}

fn has_tried_enough(record: &AgentRecord, rules: &RestRules) -> bool {
    record.strikes > 2 * rules.look_strikes
}

/// Whether an agent is no further out than a crowd of its goal's size should reach, even if that has grown to one side.
/// Narrow ways and other crowds leave it no choice.
fn is_within_reach(life: &Lifecycle<'_>, record: &AgentRecord, route: RouteKey) -> bool {
    let (goals, nav) = (&life.routing.goals, &life.navs[record.nav]);
    let reach = goals.crowd_area(route, life.navs).isqrt() as usize;
    let way = life.routing.walk(route, nav, record.tile_index, RouteEnd::TargetByLine).take(LONGEST_WAY_STEPS);
    let is_hemmed_in = |anchor: TileIndex| {
        let is_stranger = |other: AgentRecord| other.goal() != record.goal();
        nav.steps(anchor) & Dirs::STRAIGHT != Dirs::STRAIGHT || others_under(life, record, anchor).any(is_stranger)
    };
    let way: SmallVec<[TileIndex; 32]> = way.collect();
    way.len() <= reach || way.into_iter().any(is_hemmed_in)
}

/// Whether the way from an agent to its goal has at least `settled_per_gap` settled tiles for each other one.
///
/// Once an agent has settled, walkers count as settled too. If it went back whenever one stood in the way, each push would
/// set off more.
fn is_way_crowded(life: &Lifecycle<'_>, record: &AgentRecord, route: RouteKey, settled_per_gap: u32) -> bool {
    let mut way = life.routing.walk(route, &life.navs[record.nav], record.tile_index, RouteEnd::TargetByLine);
    let arena = &life.crowd.arena;
    let (mut settled, mut gaps, counts_walkers) = (0, 0, record.flags().has_settled_before());
    for anchor in way.by_ref().take(LONGEST_WAY_STEPS) {
        let mut others = arena.grid.body(anchor, record.size).filter_map(|tile| arena.occupancy.get(tile));
        let is_settled = others
            .any(|slot| arena.id(slot) != record.id && (counts_walkers || arena.flags(slot).has_settled_before()));
        *(if is_settled { &mut settled } else { &mut gaps }) += 1;
        if gaps > settled + WIDEST_GAP_TILES / settled_per_gap {
            return false;
        }
    }
    way.has_ended() && settled > 0 && gaps * settled_per_gap <= settled
}

/// Those whom an agent's body would overlap on `anchor`.
fn others_under(life: &Lifecycle<'_>, record: &AgentRecord, anchor: TileIndex) -> impl Iterator<Item = AgentRecord> {
    let (arena, id) = (&life.crowd.arena, record.id);
    arena.grid.body(anchor, record.size).filter_map(|tile| arena.record_at(tile)).filter(move |other| other.id != id)
}
