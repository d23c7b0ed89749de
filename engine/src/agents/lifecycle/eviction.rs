//! Moves the agents that an edit leaves where they cannot stand.

use super::Lifecycle;
use crate::agents::placement::{AgentBody, PlacementPlan, Vicinity};
use crate::base::grid::TileIndex;
use crate::rules::PlacementRules;
use crate::sync::delta::Presence;
use crate::world::terrain::World;
use crate::{AgentId, Edit, Error, Event, Occupied};

/// Where each agent goes that `edits` would leave unable to stand. Call it before they are applied.
pub(crate) fn plan_evictions(
    life: &mut Lifecycle<'_>,
    edits: &[Edit],
    occupied: Occupied,
    rules: &PlacementRules,
) -> Result<Vec<(AgentId, TileIndex)>, Error> {
    let closed = edits.iter().filter(|edit| edit.may_close()).filter_map(|edit| life.world.grid.index_of(edit.tile));
    let mut on_edits: Vec<_> = closed.clone().filter_map(|tile| life.crowd.arena.occupant(tile)).collect();
    on_edits.extend(life.crowd.arena.flyers_over(closed));
    if on_edits.is_empty() {
        return Ok(Vec::new());
    }
    on_edits.sort_unstable();
    on_edits.dedup();
    let mut edited: World = life.world.clone();
    edited.apply(edits);
    let records = on_edits.into_iter().map(|id| life.record(id));
    let evicted: Vec<_> =
        records.filter(|record| !life.navs[record.nav].abilities.fits(&edited, record.tile_index)).collect();
    if let Some(first) = evicted.first().filter(|_| occupied == Occupied::Refuse) {
        return Err(Error::Occupied { tile: first.tile, agent: first.id });
    }
    // A tile must be free after the edits, and the way to it is barred only by the walls from before them.
    let mut plan = PlacementPlan::new(&edited, &life.crowd.arena, &evicted);
    (evicted.iter())
        .map(|record| {
            let body = AgentBody::of(record, life.navs);
            Ok((record.id, plan.claim_nearest(body, Vicinity::new(life.world, body.abilities, record.tile, rules))?))
        })
        .collect()
}

/// Puts agents on the tiles planned for them. That is their move for the next tick.
pub(crate) fn evict(life: &mut Lifecycle<'_>, evictions: &[(AgentId, TileIndex)]) {
    let records: Vec<_> = evictions.iter().map(|&(id, _)| life.take_off_board(id)).collect();
    let next_tick = (life.tick + 1) as u32;
    for (record, &(agent, anchor)) in records.into_iter().zip(evictions) {
        life.put_on_board(record, anchor);
        life.change(agent, |record| record.moved_at = next_tick);
        life.journal.shift(agent, Presence::At(record.tile), life.presence(agent));
        life.journal.add(Event::Evicted { agent, from: record.tile, to: life.world.grid.tile(anchor) });
    }
}
