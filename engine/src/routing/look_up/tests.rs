//! Holds the fast look-up equal to the plain one, on random worlds whose routes use every layer.

use super::{Guidance, LocatedCell, PendingLookUp};
use crate::base::direction::{Heading, Moves};
use crate::base::grid::{Grid, SIDE};
use crate::base::hash;
use crate::routing::route::Route;
use crate::routing::{ExitPortal, FlowCell, Routing};
use crate::{Agent, Goal, Simulation, Tile};

const WORLD_SIDE: u32 = 160;

/// How often each case was compared, so that the test cannot pass by meeting none.
#[derive(Debug, Default)]
struct CasesSeen {
    whole_fields: u32,
    windows: u32,
    arrival_fields: u32,
    exit_portals: u32,
    checked_exit_portals: u32,
    outdated_exit_portals: u32,
    district_fields: u32,
}

/// Asserts that a located cell says what the plain look-up does on `tile`.
fn assert_agrees(located: LocatedCell<'_>, plain: Guidance<'_>, tile: Tile, moves: Moves) {
    assert_eq!((located.cell.read().among(moves), aim(located, tile)), (plain.flow_cell, plain.aim), "on {tile:?}");
    assert!(!plain.is_stale);
}

/// The offset from `tile` to the nearest tile between the ends.
fn aim(located: LocatedCell<'_>, tile: Tile) -> (i32, i32) {
    let [(left, top), (right, bottom)] = located.ends.map(|end| ((end & 0xFFFF) as i32, (end >> 16) as i32));
    (tile.x.clamp(left, right) - tile.x, tile.y.clamp(top, bottom) - tile.y)
}

fn gets_nearer(located: &LocatedCell<'_>, moves: Moves) -> bool {
    !located.cell.read().among(moves).nearer().is_empty()
}

/// Compares the look-ups in a route's own fields, and returns the exit portal that the plain one gives.
fn compare_fields(routing: &Routing, route: &Route, grid: &Grid, tile: Tile, seen: &mut CasesSeen) -> ExitPortal {
    let (tile_index, moves) = (grid.index_of(tile).unwrap(), grid.moves);
    let plain = routing.look_up(route, ExitPortal::NONE, tile_index, tile, Heading::LINK);
    let by_route = route.locate(tile_index, grid.origin(tile_index.chunk()), moves);
    let by_view = route.whole_field_view().locate(tile_index.chunk(), tile_index.local(), moves);
    for (located, count) in [(by_view, &mut seen.whole_fields), (by_route, &mut seen.windows)] {
        if let Some(located) = located.filter(|it| gets_nearer(it, moves) && aim(*it, tile) != (0, 0)) {
            assert_agrees(located, plain, tile, moves);
            assert_eq!(plain.exit_portal, ExitPortal::NONE);
            *count += 1;
            break;
        }
    }
    assert!(
        by_view
            .is_none_or(|view| by_route.is_some_and(|it| (it.cell.read(), it.ends) == (view.cell.read(), view.ends)))
    );
    if route.toward_vacancy(tile_index, tile) != FlowCell::NONE {
        assert!(by_route.is_none(), "the arrival field goes first on {tile:?}");
        seen.arrival_fields += 1;
    }
    plain.exit_portal
}

/// Compares the look-ups by an exit portal that was chosen in the chunk of `tile`, perhaps many ticks ago.
fn compare_sector(routing: &Routing, route: &Route, grid: &Grid, tile: Tile, exit: ExitPortal, seen: &mut CasesSeen) {
    let tile_index = grid.index_of(tile).unwrap();
    let view = routing.sector_view(route.nav, tile_index.chunk()).unwrap();
    // This makes the sector's field, which the fast look-up only reads.
    let plain = routing.follow_exit_portal(route.nav, exit, tile_index);
    let located = view.locate(exit, tile_index.local(), grid.moves);
    seen.checked_exit_portals += u32::from(!exit.skips_route());
    seen.outdated_exit_portals += u32::from(exit.skips_route() && located.is_none());
    match (located.filter(|it| gets_nearer(it, grid.moves)), plain) {
        (Some(located), Some(plain)) => {
            assert_agrees(located, plain, tile, grid.moves);
            assert_eq!(plain.exit_portal, exit);
            seen.exit_portals += 1;
            seen.district_fields += u32::from(exit.district().is_some());
        }
        (None, None) => {}
        (located, plain) => panic!("on {tile:?}, {located:?} is not {plain:?}"),
    }
}

/// Plays a game with crowds, loners, a chase, a flight and edits, and compares random tiles of every route as it goes.
fn play(seed: u64, moves: Moves, route_memory: u64, seen: &mut CasesSeen) {
    let mut draws = (0..).map(|count| hash::words([seed, count]));
    let mut below = move |limit: u32| (draws.next().unwrap() % u64::from(limit)) as i32;
    let mut any_tile = move || Tile::new(below(WORLD_SIDE), below(WORLD_SIDE), 0);
    let mut sim = Simulation::builder(WORLD_SIDE, WORLD_SIDE).moves(moves).route_memory(route_memory).build().unwrap();
    (0..1500).for_each(|_| sim.block(any_tile()).unwrap());

    let spawn = |sim: &mut Simulation, near: Tile, goal: Goal| sim.spawn(Agent::near(near).order(goal)).unwrap();
    let (leader, meeting) = (spawn(&mut sim, any_tile(), Goal::tile(any_tile()).within(2)), any_tile());
    for _ in 0..6 {
        spawn(&mut sim, meeting, Goal::tile(meeting).within(1));
        for goal in [Goal::tile(meeting), Goal::tile(any_tile()), Goal::agent(leader)] {
            spawn(&mut sim, any_tile(), goal.within(1));
        }
        spawn(&mut sim, any_tile(), Goal::agent(leader).flee(90));
    }

    let market = Goal::tile(any_tile()).within(1);
    (0..24).for_each(|_| _ = spawn(&mut sim, any_tile(), market.clone()));

    let mut chosen = Vec::new();
    for _ in 0..8 {
        // A wall on a chunk's border changes its portals. One that an agent stands on is refused, which does no harm.
        let on_border = any_tile();
        let _ = sim.block(Tile { x: on_border.x / SIDE * SIDE, ..on_border });
        (0..3).for_each(|_| sim.step());
        let state = sim.snapshot().state;
        let (routing, grid) = (&*state.routing, &state.world.grid);
        for (key, route) in routing.goals.routes.iter() {
            for tile in (0..200).map(|_| any_tile()) {
                let (tile_index, heading) = (grid.index_of(tile).unwrap(), Heading::LINK);
                routing.prefetch_look_ups([PendingLookUp { route: key, tile_index, tile, heading }].into_iter());
                let exit = compare_fields(routing, route, grid, tile, seen);
                chosen.extend((exit != ExitPortal::NONE).then_some((key, grid.origin(tile_index.chunk()), exit)));
            }
        }
        for &(key, origin, exit) in &chosen {
            let Some(route) = routing.goals.get(key) else { continue };
            let offset = any_tile();
            compare_sector(routing, route, grid, origin.offset(offset.x % SIDE, offset.y % SIDE), exit, seen);
        }
    }
}

#[test]
fn the_fast_look_up_equals_the_plain_one() {
    for (seed, moves) in [(1, Moves::Four), (2, Moves::Eight)] {
        let mut seen = CasesSeen::default();
        // Whole fields for all; windows of several chunks; and the hierarchy for nearly everything.
        for route_memory in [64 << 20, 120 << 10, 0] {
            play(seed ^ route_memory, moves, route_memory, &mut seen);
        }
        let CasesSeen {
            whole_fields,
            windows,
            arrival_fields,
            exit_portals,
            checked_exit_portals,
            outdated_exit_portals,
            ..
        } = seen;
        let counts = [whole_fields, windows, arrival_fields, exit_portals, checked_exit_portals, outdated_exit_portals];
        assert!(counts.iter().all(|&count| count >= 100), "{seen:?}");
    }
}

#[test]
fn so_it_does_on_district_fields() {
    for moves in [Moves::Four, Moves::Eight] {
        let mut draws = (0..).map(|count| (hash::words([3, count]) % u64::from(WORLD_SIDE)) as i32);
        let mut any_tile = move || Tile::new(draws.next().unwrap(), draws.next().unwrap(), 0);
        let mut sim = Simulation::builder(WORLD_SIDE, WORLD_SIDE).moves(moves).build().unwrap();
        (0..4000).for_each(|_| sim.block(any_tile()).unwrap());
        (0..3000).for_each(|_| _ = sim.spawn(Agent::near(any_tile()).order(Goal::tile(any_tile()))));
        (0..40).for_each(|_| sim.step());
        let (state, mut seen) = (sim.snapshot().state, CasesSeen::default());
        let (routing, grid) = (&*state.routing, &state.world.grid);
        for (_, route) in routing.goals.routes.iter() {
            let tile = any_tile();
            let exit = compare_fields(routing, route, grid, tile, &mut seen);
            if exit != ExitPortal::NONE {
                compare_sector(routing, route, grid, tile, exit, &mut seen);
            }
        }
        assert!(seen.district_fields >= 100, "{seen:?}");
    }
}
