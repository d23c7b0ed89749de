//! The crowd in a snapshot, with its agents in the order of their ids.
//!
//! The occupants of tiles, the obstacles and all reference counts follow from the agents, and are made again.

use super::record::{read_record, stored_teams, write_record};
use crate::agents::crowd::{Crowd, Waypoints, obstacle_of};
use crate::agents::description::{Pace, Teams};
use crate::agents::lifecycle::Lifecycle;
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::{AgentRecord, Arena};
use crate::base::codec::{Damage, Decoded, Reader, Writer, require};
use crate::base::cow::Shared;
use crate::base::grid::Grid;
use crate::rules::PricingRules;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{AgentId, Team};

// One of these is written for every id that was ever given out.
const GONE: u8 = 0;
const ON_BOARD: u8 = 1;
const PARKED: u8 = 2;

pub(crate) fn write_crowd(crowd: &Crowd, pricing: &PricingRules, out: &mut Writer) {
    out.put(&(stored_teams(&crowd.teams), crowd.is_mixed, crowd.first_pace.map(|pace| pace.0)));
    out.put(&(crowd.has_approaches, crowd.has_travelling_groups, &crowd.assignment_queue));
    write_traffic(&crowd.arena.occupancy, pricing, out);
    out.put(&(crowd.next_id as usize));
    let skip = |count: u32, out: &mut Writer| out.0.resize(out.0.len() + count as usize, GONE);
    let mut next = 0;
    for id in crowd.ids() {
        skip(id.0 - std::mem::replace(&mut next, id.0 + 1), out);
        out.put(&if crowd.arena.slot(id).is_some() { ON_BOARD } else { PARKED });
        write_record(&crowd.get(id).expect("the agent was listed"), out);
    }
    skip(crowd.next_id - next, out);
    out.list(crowd.waypoints.sorted(), |(id, it), out| out.put(&(id, it.is_loop, &it.goals)));
}

/// The agents' goals and routes are checked later, by [`restore_references`].
pub(crate) fn read_crowd(
    input: &mut Reader<'_>,
    world: &World,
    navs: &Navs,
    pricing: &PricingRules,
    tick: u64,
) -> Decoded<Crowd> {
    let (grid, mut crowd) = (&world.grid, Crowd::new(&world.grid));
    crowd.teams = Shared::new(Teams::with_exceptions(input.take::<Vec<(Team, Team)>>()?));
    crowd.is_mixed = input.take()?;
    crowd.first_pace = input.take::<Option<u32>>()?.map(Pace);
    (crowd.has_approaches, crowd.has_travelling_groups, crowd.assignment_queue) = input.take()?;
    read_traffic(input, grid, pricing, &mut crowd.arena.occupancy)?;
    input.each(|input| {
        let (id, presence) = (AgentId(crowd.next_id), input.take()?);
        crowd.next_id = id.0.checked_add(1).ok_or(Damage("the number of agents"))?;
        match presence {
            GONE => {}
            ON_BOARD => put_on_board(&mut crowd, &read_record(input, id, grid, navs, tick)?, world, navs)?,
            PARKED => drop(crowd.parked.insert(id, read_record(input, id, grid, navs, tick)?)),
            _ => return Err(Damage("a value")),
        }
        Ok(())
    })?;
    // The navigation views are built from the obstacles as they are, so they need hear of no change.
    crowd.obstacles.take_changes();
    input.each(|input| {
        let (id, is_loop, goals) = input.take()?;
        let waypoints = Waypoints { goals, is_loop };
        let is_sound = crowd.contains(id) && !waypoints.goals.is_empty();
        require(is_sound && crowd.waypoints.insert(id, waypoints).is_none(), "an agent's waypoints")
    })?;
    Ok(crowd)
}

fn write_traffic(occupancy: &OccupancyGrid, pricing: &PricingRules, out: &mut Writer) {
    let mut chunks: Vec<_> = occupancy.entered().collect();
    if pricing.watch.is_some() {
        out.put(&std::mem::replace(&mut chunks, occupancy.watched().collect()));
    }
    out.put(&chunks);
    chunks.into_iter().for_each(|chunk| out.raw(&occupancy.traffic(chunk)));
}

fn read_traffic(
    input: &mut Reader<'_>,
    grid: &Grid,
    pricing: &PricingRules,
    occupancy: &mut OccupancyGrid,
) -> Decoded<()> {
    if pricing.watch.is_some() {
        for chunk in input.chunks(grid)? {
            occupancy.enter(chunk);
        }
    }
    input.chunks(grid)?.into_iter().try_for_each(|chunk| input.raw().map(|it| occupancy.set_traffic(chunk, &it)))
}

fn put_on_board(crowd: &mut Crowd, record: &AgentRecord, world: &World, navs: &Navs) -> Decoded<()> {
    let (abilities, occupancy) = (&navs[record.nav].abilities, &crowd.arena.occupancy);
    let mut body = world.grid.body(record.tile_index, record.size).filter(|_| abilities.collides);
    let is_vacant = body.all(|tile| occupancy.is_entered(tile.chunk()) && occupancy.get(tile).is_none());
    require(is_vacant && abilities.fits(world, record.tile_index), "an agent's tile")?;
    require((crowd.arena.len() as u64) < Arena::MAX_AGENTS, "the number of agents")?;
    crowd.arena.insert(record);
    if let Some(obstacle) = obstacle_of(record) {
        crowd.obstacles.toggle(&world.grid, obstacle);
    }
    Ok(())
}

/// Checks the goals and routes that the agents of a crowd that was read name, and counts the references to them.
pub(crate) fn restore_references(life: &mut Lifecycle<'_>) -> Decoded<()> {
    for id in life.crowd.ids() {
        let record = life.crowd.get(id).expect("the agent was listed");
        require(has_sound_references(life, &record), "an agent's orders")?;
        life.retain_references(&record);
        if let Some(route) = record.followed_route().filter(|_| life.crowd.arena.slot(id).is_some()) {
            life.routing.goals.restore_follower(route, record.flags().is_settled());
        }
    }
    for &goal in life.crowd.waypoints.unordered().flat_map(|(_, waypoints)| &waypoints.goals) {
        require(life.routing.goals.has(goal), "an agent's waypoints")?;
        life.routing.goals.retain(goal);
    }
    for march in &life.crowd.marches.0 {
        require(life.routing.goals.has(march.goal) && life.routing.goals.goal(march.goal).is_march(), "a march")?;
        life.routing.goals.retain(march.goal);
    }
    Ok(())
}

/// Whether an agent's goal and routes exist, and a walker's route was made for a body like its own.
fn has_sound_references(life: &Lifecycle<'_>, record: &AgentRecord) -> bool {
    let (goals, navs) = (&life.routing.goals, &*life.navs);
    let walked = record.followed_route().filter(|_| record.flags().walks());
    record.goal().is_none_or(|goal| goals.has(goal))
        && record.held_routes().all(|route| goals.get(route).is_some())
        && walked.is_none_or(|route| navs[goals[route].nav].abilities == navs[record.nav].abilities)
}
