//! Puts agents on the board, and takes them off.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Lifecycle;
use super::moving_up::note_departure;
use super::orders::{apply_order, check_order, clear_waypoints};
use super::views::follow_leaders;
use crate::agents::placement::{AgentBody, PlacementPlan};
use crate::agents::state::AgentState;
use crate::agents::store::{AgentRecord, Arena};
use crate::base::grid::TileIndex;
use crate::rules::PlacementRules;
use crate::sync::delta::Presence;
use crate::world::nav::Profile;
use crate::world::terrain::Abilities;
use crate::{Agent, AgentId, Error, Placement, Tile};

/// Adds all of these agents or none, and returns the new ids' numbers.
pub(crate) fn spawn(life: &mut Lifecycle<'_>, agents: &[Agent], rules: &PlacementRules) -> Result<Range<u32>, Error> {
    let first = life.crowd.next_id;
    Error::unless_within(first as usize + agents.len(), u32::MAX.into(), "agents, counting despawned ones")?;
    Error::unless_within(life.crowd.arena.len() + agents.len(), Arena::MAX_AGENTS, "agents at a time")?;
    let mut profiles: FxHashMap<Profile, Abilities> = FxHashMap::default();
    for (id, agent) in (first..).map(AgentId).zip(agents) {
        if let Entry::Vacant(entry) = profiles.entry(profile_of(agent)) {
            entry.insert(life.navs.abilities(agent.class, &agent.keys)?);
        }
        agent.speed.checked()?;
        agent.order.iter().try_for_each(|order| check_order(life, id, order))?;
    }
    life.navs.check_room(profiles.keys())?;

    let mut plan = PlacementPlan::for_newcomers(life.world, &life.crowd.arena, &mut life.crowd.vacancies);
    let claim = |(id, agent): (u32, &Agent)| {
        let Some((tile, placement)) = agent.at else { return Ok(None) };
        let (profile, abilities) = profiles.get_key_value(&profile_of(agent)).expect("it was just added");
        plan.claim(AgentBody { id: AgentId(id), profile, abilities }, tile, placement, rules).map(Some)
    };
    let anchors: Vec<Option<TileIndex>> = (first..).zip(agents).map(claim).collect::<Result<_, Error>>()?;
    life.crowd.vacancies = plan.into_cache();

    agents.iter().zip(anchors).for_each(|(agent, anchor)| add(life, agent, anchor));
    Ok(first..life.crowd.next_id)
}

fn profile_of(agent: &Agent) -> Profile {
    Profile::new(agent.class, agent.keys.clone(), Some(agent.team))
}

/// Adds an agent that was checked. Without an anchor it is parked.
fn add(life: &mut Lifecycle<'_>, agent: &Agent, anchor: Option<TileIndex>) {
    let (id, nav) = (AgentId(life.crowd.next_id), life.navs.acquire(life.world, &profile_of(agent)));
    life.crowd.next_id += 1;
    let Abilities { size, collides, .. } = life.navs[nav].abilities;
    let mut record = AgentRecord::new(AgentState::NEW, !collides);
    (record.id, record.nav, record.size, record.team) = (id, nav, size, agent.team);
    (record.priority, record.speed, record.pace) = (agent.priority, agent.speed, agent.speed.0);
    match anchor {
        Some(anchor) => life.put_on_board(record, anchor),
        None => drop(life.crowd.parked.insert(id, record)),
    }
    life.journal.shift(id, Presence::Absent, life.presence(id));
    agent.order.iter().for_each(|order| apply_order(life, id, order));
}

/// Removes all of these agents or none.
pub(crate) fn despawn(life: &mut Lifecycle<'_>, ids: &[AgentId]) -> Result<(), Error> {
    life.crowd.check_distinct(ids)?;
    for &id in ids {
        // Goals that follow the agent stay where it last stood.
        follow_leaders(life.navs, life.routing, life.crowd, id..=id);
        note_departure(life, &life.record(id));
        life.journal.shift(id, life.presence(id), Presence::Absent);
        let record = life.crowd.parked.remove(&id).unwrap_or_else(|| life.take_off_board(id));
        life.release_references(&record);
        clear_waypoints(life, id);
    }
    Ok(())
}

pub(crate) fn park(life: &mut Lifecycle<'_>, id: AgentId) -> Result<(), Error> {
    note_departure(life, &life.crowd.on_board(id)?);
    follow_leaders(life.navs, life.routing, life.crowd, id..=id);
    life.change(id, |record| record.set_opponent(None));
    let record = life.take_off_board(id);
    life.crowd.parked.insert(id, record);
    life.journal.shift(id, Presence::At(record.tile), Presence::Parked);
    Ok(())
}

/// Puts a parked agent on the board, and returns where.
pub(crate) fn place(
    life: &mut Lifecycle<'_>,
    id: AgentId,
    tile: Tile,
    placement: Placement,
    rules: &PlacementRules,
) -> Result<Tile, Error> {
    let record = life.crowd.get(id)?;
    life.crowd.parked.contains_key(&id).then_some(()).ok_or(Error::NotParked(id))?;
    let mut plan = PlacementPlan::for_newcomers(life.world, &life.crowd.arena, &mut life.crowd.vacancies);
    let anchor = plan.claim(AgentBody::of(&record, life.navs), tile, placement, rules)?;
    life.crowd.vacancies = plan.into_cache();
    life.crowd.parked.remove(&id);
    life.put_on_board(record, anchor);
    life.journal.shift(id, Presence::Parked, life.presence(id));
    Ok(life.world.grid.tile(anchor))
}

/// Moves an agent that is on the board, and returns where to.
pub(crate) fn teleport(
    life: &mut Lifecycle<'_>,
    id: AgentId,
    tile: Tile,
    placement: Placement,
    rules: &PlacementRules,
) -> Result<Tile, Error> {
    let record = life.crowd.on_board(id)?;
    let mut plan = PlacementPlan::new(life.world, &life.crowd.arena, &[record]);
    let anchor = plan.claim(AgentBody::of(&record, life.navs), tile, placement, rules)?;
    note_departure(life, &record);
    life.take_off_board(id);
    life.put_on_board(record, anchor);
    life.journal.shift(id, Presence::At(record.tile), life.presence(id));
    Ok(life.world.grid.tile(anchor))
}
