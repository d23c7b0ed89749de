//! Works out again all that follows from the agents, and compares it with what is kept. It decides no result.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::crowd::{Crowd, obstacle_of};
use super::occupancy::Obstacles;
use super::state::{AgentState, Reachability};
use super::store::AgentRecord;
use crate::routing::Routing;
use crate::world::nav::Navs;
use crate::world::terrain::World;
use crate::{Status, Team};

/// Names the first thing that is out of step. It holds between ticks and commands.
pub(crate) fn validate_crowd(crowd: &Crowd, world: &World, navs: &Navs, routing: &Routing) -> Result<(), String> {
    crowd.arena.validate()?;
    let mut records: Vec<_> = crowd.arena.records().collect();
    for (&id, record) in crowd.parked.unordered() {
        if record.id != id || crowd.arena.slot(id).is_some() {
            return Err(format!("{id} is parked under another id, or is also on the board"));
        }
        records.push(*record);
    }
    if let Some(record) = records.iter().find(|record| record.packed().checked_unpack().is_none()) {
        return Err(format!("{} is in no state: {:?}", record.id, record.packed()));
    }
    let on_board = &records[..crowd.arena.len()];
    // The later checks look up what the agents refer to, so this must first show that it exists.
    check_references(crowd, &records, on_board, navs, routing)?;
    let queued: FxHashSet<_> = crowd.assignment_queue.iter().collect();
    for (index, record) in records.iter().enumerate() {
        let on_board = || board_fault(record, crowd, world, navs, queued.contains(&record.id));
        let fault =
            record_fault(record, crowd, navs, routing).or_else(|| (index < crowd.arena.len()).then(on_board)?);
        if let Some(fault) = fault {
            return Err(format!("{} {fault}: {record:?}", record.id));
        }
    }
    for (&id, waypoints) in crowd.waypoints.unordered() {
        if waypoints.goals.is_empty() || !crowd.get(id).is_ok_and(|record| record.goal().is_some()) {
            return Err(format!("{id} has a list of waypoints that is empty, or comes after no goal"));
        }
    }
    let mut obstacles = Obstacles::default();
    on_board.iter().filter_map(obstacle_of).for_each(|obstacle| obstacles.toggle(&world.grid, obstacle));
    crowd.obstacles.validate(&obstacles)
}

fn check_references(
    crowd: &Crowd,
    records: &[AgentRecord],
    on_board: &[AgentRecord],
    navs: &Navs,
    routing: &Routing,
) -> Result<(), String> {
    let waypoints = crowd.waypoints.unordered().flat_map(|(_, waypoints)| waypoints.goals.iter().copied());
    routing.validate(
        records
            .iter()
            .filter_map(AgentRecord::goal)
            .chain(waypoints)
            .chain(crowd.marches.0.iter().map(|march| march.goal)),
        records.iter().flat_map(AgentRecord::held_routes),
        on_board.iter().filter_map(|record| Some((record.followed_route()?, record.flags().is_settled()))),
    )?;
    let mut counts = BTreeMap::new();
    for nav in
        records.iter().map(|record| record.nav).chain(routing.held_navs()).chain(navs.aliases().map(|(_, view)| view))
    {
        *counts.entry(nav).or_insert(0) += 1;
    }
    for (id, _) in navs.iter() {
        let (kept, actual) = (navs.reference_count(id), counts.remove(&id).unwrap_or(0));
        if kept != actual {
            return Err(format!("{kept} references to the navigation view {id:?} are counted, but there are {actual}"));
        }
    }
    counts.keys().next().map_or(Ok(()), |id| Err(format!("the navigation view {id:?} is in use, but is gone")))
}

/// What is wrong with an agent, whether it is on the board or parked.
fn record_fault(record: &AgentRecord, crowd: &Crowd, navs: &Navs, routing: &Routing) -> Option<&'static str> {
    let (nav, state) = (&navs[record.nav], record.state());
    // One that has given up keeps its old routes through a change of keys or team.
    let is_current = state.pursues_goal() && state.reachability().is_some();
    let has_wrong_routes = state.routes().filter(|_| is_current).is_some_and(|routes| {
        let own = &routing.goals[routes.own];
        let is_march = routing.goals.goal(routing.goals[routes.followed].goal).is_march();
        (Some(own.goal), own.nav) != (state.goal(), navs.view(record.nav))
            || (state.reachability() == Some(Reachability::Open)) != (routes.followed == routes.own || is_march)
    });
    if record.id.0 >= crowd.next_id {
        Some("has an id that was not given out")
    } else if (nav.abilities.size, nav.abilities.collides, nav.team)
        != (record.size, !record.flags().flies(), Some(record.team))
    {
        Some("differs from its navigation view")
    } else if has_wrong_routes {
        Some("has routes that do not fit its goal")
    } else {
        (record.stalled != 0 && !state.keeps_waiting()).then_some("counts a wait without walking")
    }
}

/// What is wrong with an agent on the board.
fn board_fault(
    record: &AgentRecord,
    crowd: &Crowd,
    world: &World,
    navs: &Navs,
    is_queued: bool,
) -> Option<&'static str> {
    let state = record.state();
    let is_unusual =
        record.status() == Status::Holding || record.team != Team::default() || Some(record.pace) != crowd.first_pace;
    if !navs[record.nav].abilities.fits(world, record.tile_index) {
        Some("cannot stand on its tile")
    } else if matches!(state, AgentState::AwaitsRoute(..)) && !is_queued {
        Some("awaits a route and is not queued")
    } else if state.reachability() == Some(Reachability::Approach) && !crowd.has_approaches {
        Some("approaches its goal in a crowd that has no approaches")
    } else {
        (is_unusual && !crowd.is_mixed).then_some("differs from the rest of a crowd that is not mixed")
    }
}

#[cfg(test)]
mod tests {
    use throng_jobs::Executor;

    use crate::agents::crowd::obstacle_of;
    use crate::agents::store::AgentRecord;
    use crate::base::slot::Slot;
    use crate::persist::state::State;
    use crate::routing::ExitPortal;
    use crate::{Agent, AgentId, Class, Goal, Order, Simulation, Team, Tile};

    const WALKER: AgentId = AgentId(0);
    const HOLDER: AgentId = AgentId(1);
    const FLYER: AgentId = AgentId(2);
    const NEWCOMER: AgentId = AgentId(3);

    fn sound_state() -> State {
        let mut sim = Simulation::from_ascii("........\n........\n........").unwrap();
        let flying = sim.add_class(Class::new().non_colliding()).unwrap();
        let patrol = Order::Patrol(vec![Goal::tile((7, 0)).into(), Goal::tile((0, 0)).into()]);
        sim.spawn(Agent::at((0, 0)).order(patrol)).unwrap();
        sim.spawn(Agent::at((3, 2)).order(Order::Hold)).unwrap();
        sim.spawn(Agent::at((5, 2)).class(flying)).unwrap();
        sim.step();
        sim.spawn(Agent::at((0, 2)).order(Goal::tile((7, 1)))).unwrap();
        sim.state().duplicate(&Executor::serial())
    }

    fn record(state: &State, id: AgentId) -> AgentRecord {
        state.crowd.get(id).unwrap()
    }

    /// Changes the columns behind the back of all that follows from them.
    fn overwrite(state: &mut State, id: AgentId, change: impl FnOnce(&mut AgentRecord)) {
        let (slot, mut record) = (state.crowd.arena.slot(id).unwrap(), record(state, id));
        change(&mut record);
        state.crowd.arena.clusters[slot.cluster()].set(slot.lane(), &record);
    }

    #[track_caller]
    fn assert_noticed(expected: &str, corrupt: impl FnOnce(&mut State)) {
        let mut state = sound_state();
        assert_eq!(state.validate(), Ok(()));
        corrupt(&mut state);
        let fault = state.validate().expect_err(expected);
        assert!(fault.contains(expected), "{fault}");
    }

    #[test]
    fn wrong_reference_counts_are_noticed() {
        let walker = record(&sound_state(), WALKER);
        let route = walker.followed_route().unwrap();
        assert_noticed("goal", |state| state.routing.goals.retain(walker.goal().unwrap()));
        assert_noticed("goal", |state| drop(state.crowd.waypoints.remove(&WALKER)));
        assert_noticed("route", |state| state.routing.goals.release_route(route));
        assert_noticed("walkers", |state| state.routing.count_followers(route, 1, 0));
        assert_noticed("settled", |state| state.routing.count_followers(route, 0, 1));
        assert_noticed("navigation view", |state| state.navs.retain(walker.nav));
    }

    #[test]
    fn an_index_that_differs_from_the_columns_is_noticed() {
        let state = sound_state();
        let (walker, vacant) = (record(&state, WALKER), state.world.grid.index_of(Tile::new(7, 2, 0)).unwrap());
        assert_noticed("occupancy", |state| state.crowd.arena.occupancy.set(walker.tile_index, None));
        assert_noticed("occupancy", |state| state.crowd.arena.occupancy.set(walker.tile_index, Some(Slot(1))));
        assert_noticed("occupied", |state| state.crowd.arena.occupancy.set(vacant, Some(Slot(0))));
        assert_noticed("reserved", |state| state.crowd.arena.occupancy.enter(0).reserve(walker.tile_index, Slot(0)));
        assert_noticed("walkers", |state| state.crowd.arena.clusters[0].walkers ^= 1 << 9);
        assert_noticed("id map", |state| overwrite(state, HOLDER, |record| record.id = FLYER));
        assert_noticed("has left", |state| state.crowd.arena.clusters[0].len -= 1);
        assert_noticed("coordinates", |state| overwrite(state, FLYER, |record| record.tile.x += 1));
        assert_noticed("flyers", |state| state.crowd.arena.flyers = Default::default());
    }

    #[test]
    fn what_differs_from_an_agents_state_is_noticed() {
        let obstacle = obstacle_of(&record(&sound_state(), HOLDER)).unwrap();
        assert_noticed("obstacles", |state| {
            state.crowd.obstacles.toggle(&state.world.grid, obstacle);
            state.crowd.obstacles.take_changes();
        });
        assert_noticed("not queued", |state| state.crowd.assignment_queue.retain(|&id| id != NEWCOMER));
        assert_noticed("not mixed", |state| state.crowd.is_mixed = false);
        assert_noticed("no state", |state| overwrite(state, HOLDER, |it| it.exit_portal = ExitPortal::from_bits(0)));
        assert_noticed("navigation view", |state| overwrite(state, WALKER, |record| record.team = Team::new(1)));
    }
}
