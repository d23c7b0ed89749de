//! Moves the agents that an edit leaves where they cannot stand, and those whom they shove.

use std::cmp::Reverse;

use super::Lifecycle;
use super::settling::dislodge;
use crate::agents::description::Time;
use crate::agents::placement::{AgentBody, EvictionPlan, PlacementPlan, Shove, Vicinity};
use crate::agents::state::{AgentState, Transition};
use crate::agents::store::AgentRecord;
use crate::base::direction::Heading;
use crate::base::grid::TileIndex;
use crate::rules::{EvictionRules, PlacementRules};
use crate::sync::delta::Presence;
use crate::world::terrain::World;
use crate::{AgentId, Edit, Error, Event, Occupied, Status};

/// The moves that one command forces.
#[derive(Default)]
pub(crate) struct Evictions {
    evicted: Vec<Eviction>,
    shoves: Vec<Shove>,
}

struct Eviction {
    agent: AgentId,
    to: TileIndex,
    /// When its last step then ends.
    due: Time,
}

/// Where each agent goes that `edits` would leave unable to stand. Call it before they are applied.
pub(crate) fn plan_evictions(
    life: &mut Lifecycle<'_>,
    edits: &[Edit],
    occupied: Occupied,
    rules: &PlacementRules,
) -> Result<Evictions, Error> {
    let closed = edits.iter().filter(|edit| edit.may_close()).filter_map(|edit| life.world.grid.index_of(edit.tile));
    let mut on_edits: Vec<_> = closed.clone().filter_map(|tile| life.crowd.arena.occupant(tile)).collect();
    on_edits.extend(life.crowd.arena.flyers_over(closed));
    if on_edits.is_empty() {
        return Ok(Evictions::default());
    }
    on_edits.sort_unstable();
    on_edits.dedup();
    let mut edited: World = life.world.clone();
    edited.apply(edits);
    let records = on_edits.into_iter().map(|id| life.record(id));
    let evicted: Vec<_> =
        records.filter(|record| !life.navs.abilities_of(record.nav).fits(&edited, record.tile_index)).collect();
    if let Some(first) = evicted.first().filter(|_| occupied == Occupied::Refuse) {
        return Err(Error::Occupied { tile: first.tile, agent: first.id });
    }
    find_tiles(life, &edited, &evicted, |record| AgentBody::of(record, life.navs), rules)
}

/// Finds tiles for agents that are sorted by id. Each must fit its tile in the `edited` world as the body that
/// `body_of` gives, and leaves by the ways that are open to it now.
pub(super) fn find_tiles<'a>(
    life: &Lifecycle<'_>,
    edited: &World,
    records: &[AgentRecord],
    body_of: impl Fn(&AgentRecord) -> AgentBody<'a>,
    rules: &PlacementRules,
) -> Result<Evictions, Error> {
    let vicinity = |it: &AgentRecord| Vicinity::new(life.world, &life.navs[it.nav].abilities, it.tile, rules);
    let now = Time::of_tick(life.tick);
    let mut evicted = Vec::with_capacity(records.len());
    match rules.eviction {
        EvictionRules::Nearest => {
            let mut plan = PlacementPlan::new(edited, &life.crowd.arena, records);
            for record in records {
                let to = plan.claim_nearest(body_of(record), vicinity(record))?;
                evicted.push(Eviction { agent: record.id, to, due: now });
            }
            Ok(Evictions { evicted, shoves: Vec::new() })
        }
        EvictionRules::Shoving { hop_tiles } => {
            let mut plan = EvictionPlan::new(edited, life.crowd, life.navs, life.tick + 1, records);
            // A small body fits anywhere, and could take a tile that a large one needs to stay near.
            let mut largest_first: Vec<_> = records.iter().collect();
            largest_first.sort_by_key(|record| Reverse(record.size));
            for record in largest_first {
                let to = plan.claim(body_of(record), record.team, vicinity(record), hop_tiles)?;
                evicted.push(Eviction { agent: record.id, to, due: record.due.max(now) });
            }
            Ok(Evictions { evicted, shoves: plan.into_shoves() })
        }
    }
}

/// Puts agents on the tiles planned for them, and returns how many. That is their move for the next tick.
pub(crate) fn evict(life: &mut Lifecycle<'_>, Evictions { evicted, shoves }: Evictions) -> u64 {
    let agents = evicted.iter().map(|eviction| eviction.agent).chain(shoves.iter().map(|shove| shove.agent));
    let records: Vec<_> = agents.map(|agent| life.take_off_board(agent)).collect();
    for (record, &Eviction { agent, to, due }) in records.iter().zip(&evicted) {
        put_down(life, record, to, |placed| placed.due = due);
        life.journal.add(Event::Evicted { agent, from: record.tile, to: life.world.grid.tile(to) });
    }
    let shoved = &records[evicted.len()..];
    shoved.iter().zip(shoves).for_each(|(record, shove)| take_step(life, record, shove));
    // Whether one may stay depends on those around it, so all must first be back on the board.
    if let Some(rules) = life.rest {
        for record in shoved.iter().filter(|record| record.status() == Status::Arrived) {
            dislodge(life, &life.record(record.id), rules);
        }
    }
    records.len() as u64
}

/// A shove takes as long as any step, and is drawn and reported as one.
fn take_step(life: &mut Lifecycle<'_>, record: &AgentRecord, Shove { agent, dir, body }: Shove) {
    let to = life.world.grid.step(record.tile_index, dir);
    let duration = record.pace.of_step(life.navs[record.nav].abilities.slowness(life.world, to), false);
    let due = Time(record.due.max(Time::of_tick(life.tick + 1)).0 + duration);
    put_down(life, record, to, |placed| {
        (placed.previous, placed.heading, placed.due) = (record.tile_index, Heading::new(Some(dir)), due);
    });
    keep_arrival(life, record);
    life.journal.add(Event::Moved { agent, from: record.tile, to: body.low() });
}

/// Putting an agent on the board has rerouted it, which would make one that had arrived read `Moving`.
fn keep_arrival(life: &mut Lifecycle<'_>, before: &AgentRecord) {
    let state = before.state();
    if let (AgentState::Arrived { course, .. }, Some(reachability)) = (state, state.reachability()) {
        life.change(before.id, |record| {
            record.apply(Transition::Assign(reachability, course.routes));
            record.apply(Transition::Settle);
        });
        // An assignment would wake it if the edit has closed its goal, while those around it rest.
        while life.crowd.assignment_queue.pop_if(|id| *id == before.id).is_some() {}
    } else if state.status() == Status::Arrived {
        life.apply(before.id, Transition::Return);
    }
}

fn put_down(life: &mut Lifecycle<'_>, record: &AgentRecord, to: TileIndex, change: impl FnOnce(&mut AgentRecord)) {
    let next_tick = (life.tick + 1) as u32;
    life.put_on_board(*record, to);
    life.change(record.id, |placed| {
        placed.moved_at = next_tick;
        change(placed);
    });
    life.journal.shift(record.id, Presence::At(record.tile), life.presence(record.id));
}
