//! Holds formations on the march.
//!
//! A formation's slots move with its *guide*, which goes straight at the destination where it can, and else follows the
//! group's route. A member that sees its slot is steered to it. One that does not follows the route, so the formation
//! narrows at a gap, and the guide slows down until it has formed again. When the guide arrives or a fight begins, the
//! members go on to their places like those of any group.

use std::sync::Arc;

use smallvec::SmallVec;

use super::line::{is_line_clear, step_on_line};
use super::march::begin_march;
use super::trades::give_place;
use crate::agents::description::Time;
use crate::agents::legs::{Guide, Leg, LegMember};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::lifecycle::orders::set_attack;
use crate::agents::store::{Steer, Steerer};
use crate::base::direction::{Dir, Dirs};
use crate::base::slot::Slot;
use crate::routing::{GoalKey, RouteEnd};
use crate::rules::FormationRules;
use crate::{Status, Tile};

/// A member that is on its way to its place of a leg, and its offset from the guide.
type Marcher = (Slot, Option<(i32, i32)>);

/// Begins the legs that members have come to, moves the guides, and steers their members. Says whether any guide is under way.
pub(crate) fn hold_formations(life: &mut Lifecycle<'_>, rules: &FormationRules) -> bool {
    if life.crowd.legs.is_empty() {
        return false;
    }
    let (mut legs, mut is_under_way) = (std::mem::take(&mut *life.crowd.legs), false);
    legs.retain_mut(|leg| {
        let is_awaited = begin_members(life, leg, rules);
        let on_leg = |it: &LegMember| Some((slot_on_leg(life, leg, it)?, it.offset));
        let mut marchers: Vec<Marcher> = leg.members.iter().filter(|it| it.has_begun).filter_map(on_leg).collect();
        if let Some(guide) = leg.guide.filter(|_| !marchers.is_empty()) {
            leg.guide = advance(life, leg, guide, &marchers, rules);
            is_under_way |= leg.guide.is_some();
            for index in 0..marchers.len() {
                trade_slots(life, leg, &mut marchers, index);
            }
            marchers.iter().for_each(|&marcher| steer(life, leg, marcher, rules));
        }
        is_awaited || (leg.guide.is_some() && !marchers.is_empty())
    });
    *life.crowd.legs = legs;
    is_under_way
}

fn is_of_leg(life: &Lifecycle<'_>, leg: &Leg, goal: GoalKey) -> bool {
    life.routing.goals.goal(goal).rally == Some(leg.rally)
}

fn slot_on_leg(life: &Lifecycle<'_>, leg: &Leg, member: &LegMember) -> Option<Slot> {
    life.crowd.arena.slot(member.id).filter(|slot| {
        let (agents, lane) = (&life.crowd.arena.clusters[slot.cluster()], slot.lane());
        !agents.flags(lane).is_done() && agents.goal(lane).is_some_and(|goal| is_of_leg(life, leg, goal))
    })
}

/// Gives those who have come to a queued leg its speed, its attack and its shared route. Says whether others may yet come.
fn begin_members(life: &mut Lifecycle<'_>, leg: &mut Leg, rules: &FormationRules) -> bool {
    let (mut is_awaited, mut has_any_begun) = (false, false);
    for index in 0..leg.members.len() {
        let member = leg.members[index];
        if member.has_begun {
            continue;
        }
        let is_its_place = |&goal: &GoalKey| {
            is_of_leg(life, leg, goal) && life.routing.goals.goal(goal).only_tile() == Some(member.place)
        };
        let waypoints = || life.crowd.waypoints.get(&member.id).filter(|waypoints| !waypoints.is_loop);
        let is_queued = || waypoints().is_some_and(|waypoints| waypoints.goals.iter().any(is_its_place));
        if slot_on_leg(life, leg, &member).is_none() {
            is_awaited = is_awaited || !life.tick.is_multiple_of(rules.sweep_ticks) || is_queued();
        } else if is_queued() {
            is_awaited = true;
        } else {
            (Arc::make_mut(&mut leg.members)[index].has_begun, has_any_begun) = (true, true);
            life.change(member.id, |record| {
                record.pace = if leg.is_matched { leg.pace.max(record.pace) } else { record.pace };
                if leg.attack.is_some() || record.status() != Status::Engaged {
                    set_attack(record, leg.attack);
                }
            });
        }
    }
    if has_any_begun && life.crowd.marches.of_member(leg.rally, leg.members[0].place).is_none() {
        // Those who are cut off have their places elsewhere.
        let places = leg.members.iter().filter(|it| it.offset.is_some() || leg.guide.is_none()).map(|it| it.place);
        begin_march(life, leg.rally, leg.centre, None, places.collect());
    }
    is_awaited
}

fn dot(a: (i32, i32), b: (i32, i32)) -> i64 {
    i64::from(a.0) * i64::from(b.0) + i64::from(a.1) * i64::from(b.1)
}

/// The offset from a tile to a slot, and how many tiles of that lie along the guide's heading.
fn way_to_slot(guide: Guide, offset: (i32, i32), from: Tile) -> ((i32, i32), i64) {
    let way = (guide.tile.x + offset.0 - from.x, guide.tile.y + offset.1 - from.y);
    (way, dot(way, guide.heading) / dot(guide.heading, guide.heading).isqrt().max(1))
}

/// The guide after its step, if that is due, or none if the formation breaks up.
fn advance(
    life: &mut Lifecycle<'_>,
    leg: &Leg,
    mut guide: Guide,
    marchers: &[Marcher],
    rules: &FormationRules,
) -> Option<Guide> {
    let (arena, now) = (&life.crowd.arena, Time::of_tick(life.tick));
    let agent = |slot: Slot| (&arena.clusters[slot.cluster()], slot.lane());
    let is_fighting = |&(slot, _): &Marcher| {
        let (agents, lane) = agent(slot);
        agents.steer[lane].is_by(Steerer::Chase) || agents.statuses()[lane] == Status::Engaged
    };
    if marchers.iter().any(is_fighting) {
        return None;
    }
    let walkers = marchers
        .iter()
        .filter(|&&(slot, offset)| offset.is_some() && agent(slot).0.statuses()[slot.lane()] == Status::Moving);
    let &(largest, _) = walkers.rev().max_by_key(|(slot, _)| agent(*slot).0.size[slot.lane()])?;
    if guide.due >= Time::of_tick(life.tick + 1) {
        return Some(guide);
    }
    let lags = |member: &LegMember| {
        let (Some(slot), Some(offset)) = (arena.slot(member.id), member.offset) else { return false };
        let (agents, lane) = agent(slot);
        let (way, behind) = way_to_slot(guide, offset, agents.tile[lane]);
        let has_room = || {
            arena
                .grid
                .index_of(guide.tile.offset(offset.0, offset.1))
                .is_some_and(|at| life.navs[agents.nav[lane]].is_open(at))
        };
        // Squared, and without the part by which it is ahead.
        let lag = dot(way, way) - behind.min(0).pow(2);
        (1..=i64::from(rules.sight_tiles).pow(2)).contains(&lag) && has_room()
    };
    let slowdown = if leg.members.iter().any(lags) { rules.slowdown } else { 1 };
    let ((agents, lane), grid) = (agent(largest), &arena.grid);
    let (nav, at, from) = (&life.navs[agents.nav[lane]], grid.index_of(guide.tile)?, guide.tile);
    if from == leg.centre || guide.steps_left == 0 {
        return None;
    }

    let on_line = |origin| step_on_line(grid.moves, origin, from, leg.centre).filter(|&dir| nav.steps(at).has(dir));
    guide.line_from = guide.line_from.filter(|&origin| on_line(origin).is_some());
    guide.line_from = guide.line_from.or_else(|| is_line_clear(nav, from, leg.centre).then_some(from));
    let (route, mut end) = (agents.route(lane), leg.centre);
    let mut step = guide.line_from.and_then(on_line);
    if let Some(route) = route.filter(|_| step.is_none()) {
        let mut walk = life.routing.walk(route, nav, at, RouteEnd::Target);
        let way: SmallVec<[Tile; 16]> = walk.by_ref().take(rules.look_ahead_steps).map(|at| grid.tile(at)).collect();
        match (way.iter().rfind(|&&tile| is_line_clear(nav, from, tile)), way.first()) {
            (Some(&seen), _) => (end, step) = (seen, step_on_line(grid.moves, from, from, seen)),
            // The route leads through a link.
            (None, Some(&landing)) => guide.tile = landing,
            (None, None) if walk.has_ended() => return None,
            (None, None) => life.routing.request_route(route, at),
        }
    }
    if let Some(dir) = step {
        (guide.tile, guide.heading) = (from.offset(dir.offset().0, dir.offset().1), (end.x - from.x, end.y - from.y));
    }
    let to = grid.index_of(guide.tile)?;
    let duration =
        leg.pace.of_step(nav.chunk(to.chunk()).slowness(to.local()).max(1), step.is_some_and(Dir::is_diagonal));
    guide.due = Time(now.0 + u64::from(guide.due.lag_behind(now)) + duration * u64::from(slowdown));
    guide.steps_left = guide.steps_left.saturating_sub(if guide.tile == from { rules.lost_steps } else { 1 });
    Some(guide)
}

/// Lets a member that is well off its slot trade with a like mate in its way, if that shortens their ways. It would not get
/// through a packed formation otherwise.
fn trade_slots(life: &mut Lifecycle<'_>, leg: &mut Leg, marchers: &mut [Marcher], index: usize) -> Option<()> {
    let (arena, guide, (slot, offset)) = (&life.crowd.arena, leg.guide?, marchers[index]);
    let (from, offset) = (arena.clusters[slot.cluster()].tile[slot.lane()], offset?);
    let (way, behind) = way_to_slot(guide, offset, from);
    let to = Some(guide.tile.offset(offset.0, offset.1)).filter(|_| behind >= 0 && dot(way, way) > 2)?;
    let (dx, dy) = step_on_line(arena.grid.moves, from, from, to)?.offset();
    let member = arena.get(slot);
    let mate =
        arena.record_at(arena.grid.index_of(from.offset(dx * i32::from(member.size), dy * i32::from(member.size)))?)?;
    let other = marchers.binary_search_by_key(&mate.id, |&(slot, _)| arena.id(slot)).ok()?;
    let its_offset =
        marchers[other].1.filter(|_| mate.nav == member.nav && mate.flags().walks() && member.flags().walks())?;
    let apart = (mate.tile.x - from.x, mate.tile.y - from.y);
    if dot(apart, (its_offset.0 - offset.0, its_offset.1 - offset.1)) >= 0 {
        return None;
    }
    (marchers[index].1, marchers[other].1) = (Some(its_offset), Some(offset));
    let members = Arc::make_mut(&mut leg.members);
    let [a, b] = [member.id, mate.id].map(|id| members.partition_point(|it| it.id < id));
    let [own, its] = members.get_disjoint_mut([a, b]).ok()?;
    (own.offset, own.place, its.offset, its.place) = (its.offset, its.place, own.offset, own.place);
    give_place(life, member.id, &mate);
    give_place(life, mate.id, &member);
    Some(())
}

fn steer(life: &mut Lifecycle<'_>, leg: &Leg, (slot, offset): Marcher, rules: &FormationRules) {
    let (agents, lane) = (&mut life.crowd.arena.clusters[slot.cluster()], slot.lane());
    let is_free = agents.statuses()[lane] == Status::Moving || agents.flags(lane).walks();
    let Some((guide, offset)) = leg.guide.zip(offset).filter(|_| is_free) else {
        if agents.steer[lane].is_by(Steerer::Formation) {
            agents.steer[lane] = Steer::BY_ROUTE;
        }
        return;
    };
    if agents.due[lane] >= Time::of_tick(life.tick + 2) {
        return;
    }
    let (nav, from) = (&life.navs[agents.nav[lane]], agents.tile[lane]);
    let (way, behind) = way_to_slot(guide, offset, from);
    let to = guide.tile.offset(offset.0, offset.1);
    let length = |(dx, dy): (i32, i32)| dx.unsigned_abs().max(dy.unsigned_abs());
    let steer =
        if length(way) <= rules.sight_tiles + length(offset).min(rules.wing_tiles) && is_line_clear(nav, from, to) {
            // One that is ahead lets its slot come to it.
            let is_of_use = |&dir: &Dir| {
                let rest = (way.0 - dir.offset().0, way.1 - dir.offset().1);
                dot(rest, rest) < dot(way, way) && (behind >= 0 || dot(dir.offset(), guide.heading) >= 0)
            };
            let nearer = nav.steps(agents.tile_index[lane]).iter().filter(is_of_use).collect();
            Steer::new(Steerer::Formation, step_on_line(nav.grid.moves, from, from, to).unwrap_or(Dir::EAST), nearer)
        } else if -behind > rules.lead_tiles + leg.members.len().isqrt() as i64 && from.z == to.z {
            Steer::waiting(Steerer::Formation)
        } else {
            Steer::BY_ROUTE
        };
    if std::mem::replace(&mut agents.steer[lane], steer) != steer {
        agents.awaited[lane] = Dirs::NONE;
    }
}
