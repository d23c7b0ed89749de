//! Members of a group trade places instead of squeezing past each other.
//!
//! One whose way leads through mates that have settled takes the first one's place, that one takes the next one's, and
//! the last goes on to the vacant place. The whole file then moves up by a step. So the first to arrive never wall off
//! the rest, in whatever order the terrain delivers them. This is the target swapping of Okumura and Défago's TSWAP.
//!
//! Likewise, those who are pushed keep the places that they land on. If each pushed its way back, one push would set
//! off many, and a large group would never come to rest.

use throng_jobs::Executor;

use super::march::{has_ended_march, is_marching, keep_marches};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::lifecycle::settling::{may_change_place, take_tile_as_place};
use crate::agents::state::{Reachability, Transition};
use crate::agents::store::AgentRecord;
use crate::base::grid::TileIndex;
use crate::routing::RouteKey;
use crate::{AgentId, Event, Status, Tile};

/// The members of groups in one cluster that are on their way.
#[derive(Default)]
struct Members {
    rallies: Vec<Tile>,
    /// Those who have come to the end of their march.
    forming: Vec<AgentId>,
    /// Each with whether it is held up, rather than pushed off its place.
    traders: Vec<(bool, AgentId)>,
}

/// Finds in parallel who has ended its march or has a reason to trade, and then makes the trades in the order of ids.
pub(in crate::agents::lifecycle) fn trade_places(life: &mut Lifecycle<'_>, executor: &Executor) {
    if !life.crowd.has_travelling_groups {
        return keep_marches(life, &[]);
    }
    let clusters = &life.crowd.arena.clusters;
    let by_cluster = executor.map(clusters.len(), |index| {
        let agents = &clusters[index];
        let lanes = (0..agents.len)
            .filter(|&lane| agents.statuses()[lane] != Status::Arrived || !agents.flags(lane).is_settled());
        let is_held_up = |it: &AgentRecord| {
            it.state().routes().is_some_and(|routes| mate_ahead(life, it, routes.followed).is_some())
        };
        let mut found = Members::default();
        for it in lanes.map(|lane| agents.get(lane)).filter(|it| life.travels_in_group(it)) {
            let rally = life.group_of(&it);
            found.rallies.extend(rally.filter(|rally| found.rallies.last() != Some(rally)));
            if is_marching(&it) {
                found.forming.extend(has_ended_march(life, &it).then_some(it.id));
            } else {
                let was_pushed = was_pushed_off_place(life, &it);
                found.traders.extend((was_pushed || is_held_up(&it)).then_some((!was_pushed, it.id)));
            }
        }
        found
    });
    let (mut rallies, mut traders) = (Vec::new(), Vec::new());
    for found in by_cluster {
        rallies.extend(found.rallies);
        traders.extend(found.traders);
        life.crowd.assignment_queue.extend(found.forming);
    }
    life.crowd.has_travelling_groups = !rallies.is_empty();
    rallies.sort_unstable();
    keep_marches(life, &rallies);
    // Those who were pushed come first.
    traders.sort_unstable();
    for (is_held_up, id) in traders {
        if is_held_up { move_file_up(life, id) } else { trade_with_occupants(life, id) }
    }
}

fn place_of(life: &Lifecycle<'_>, member: &AgentRecord) -> Option<TileIndex> {
    life.world.grid.index_of(life.routing.goals.goal(member.goal()?).only_tile()?)
}

/// Whether a member left its place in the last tick.
fn was_pushed_off_place(life: &Lifecycle<'_>, member: &AgentRecord) -> bool {
    member.moved_at == (life.tick - 1) as u32 && place_of(life, member) == Some(member.previous)
}

/// Leaves a member's place to the mate who stands on it and takes that one's, for as long as there is such a mate.
fn trade_with_occupants(life: &mut Lifecycle<'_>, id: AgentId) {
    loop {
        let member = life.record(id);
        let Some(place) = place_of(life, &member) else { return };
        let occupant = life.crowd.arena.record_at(place).filter(|other| {
            other.tile_index == place
                && life.travels_in_group(other)
                && place_of(life, other).is_some_and(|end| end != place && may_trade(life, other, &member, end))
        });
        let Some(occupant) = occupant else { return };
        give_place(life, id, &occupant);
        give_place(life, occupant.id, &member);
    }
}

/// Hands an agent's place on through the file of settled mates ahead of it.
fn move_file_up(life: &mut Lifecycle<'_>, id: AgentId) {
    let first = life.record(id);
    let (Some(routes), Some(Reachability::Open)) = (first.state().routes(), first.state().reachability()) else {
        return;
    };
    // The goal and its route have no reference for a moment, but none is dropped until routing next runs.
    let mut last = first;
    if let Some(rules) = life.rest {
        // Bodies that do not line up can hand places round for ever, so each trade costs strikes.
        if first.strikes >= rules.gentle_strikes {
            return;
        }
        if first.strikes > 1 && may_change_place(life, &first, rules) {
            return take_tile_as_place(life, &first);
        }
        life.change(id, |record| record.strikes = rules.gentle_strikes.min(record.strikes + record.size.pow(2)));
    }
    while let Some(mate) = mate_ahead(life, &last, routes.followed) {
        give_place(life, last.id, &mate);
        give_place(life, mate.id, &first);
        last = mate;
    }
}

/// The settled mate on the next step of `route` from where `member` stands, unless an equally good step is free.
fn mate_ahead(life: &Lifecycle<'_>, member: &AgentRecord, route: RouteKey) -> Option<AgentRecord> {
    let (arena, best) = (&life.crowd.arena, life.flow_cell(member, route).best());
    let end = arena.grid.index_of(life.routing.goals[route].target.bounds.low())?;
    let is_mate = |other: &AgentRecord| {
        other.id != member.id
            && other.has_settled_at_goal()
            && place_of(life, other) == Some(other.tile_index)
            && other.tile_index != end
            && may_trade(life, member, other, end)
    };
    let mate_on = |anchor| arena.grid.body(anchor, member.size).filter_map(|tile| arena.record_at(tile)).find(is_mate);
    let steps = best & life.navs[member.nav].steps(member.tile_index);
    let mut mates = steps.iter().map(|dir| mate_on(arena.grid.step(member.tile_index, dir)));
    let first = mates.next()??;
    mates.all(|mate| mate.is_some()).then_some(first)
}

/// Whether `member`, which is bound for `end`, could have `other`'s place, and `other` go on to `end`.
fn may_trade(life: &Lifecycle<'_>, member: &AgentRecord, other: &AgentRecord, end: TileIndex) -> bool {
    let suits = |agent: &AgentRecord, place: TileIndex| {
        let nav = &life.navs[agent.nav];
        !agent.flags().flies() && nav.stands(place) && nav.connects(agent.tile_index, place)
    };
    (other.size, life.group_of(other)) == (member.size, life.group_of(member))
        && place_of(life, other).is_some_and(|place| suits(member, place))
        && suits(other, end)
}

/// Gives an agent the place that `owner` had. Its arrival is still reported only once.
pub(super) fn give_place(life: &mut Lifecycle<'_>, id: AgentId, owner: &AgentRecord) {
    if life.record(id).state().hindrance().is_some() {
        life.journal.add(Event::Resumed { agent: id });
    }
    let stays_arrived = life.rest.is_some();
    life.change(id, |record| {
        record.apply(Transition::TradePlace(owner.goal().expect("a member has a place")));
        if stays_arrived {
            record.apply(Transition::Return);
        }
    });
}
