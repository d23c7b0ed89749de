//! A world that changes under the agents' feet.

use throng::{Agent, Edit, Error, Event, EventKinds, Goal, Key, Moves, Occupied, Order, Rect, Status, Tile};

use crate::stage::{BLOCK, BOTH_MOVES, OPEN, Stage, Work, ascii, builder, floor, sized};

#[test]
fn a_walker_goes_round_a_new_wall_and_takes_a_new_short_cut() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(70, 40), moves);
        let agent = stage.spawn(Agent::at((20, 2)).order(Goal::tile((40, 2))));
        stage.run(11);
        let wall: Vec<_> = Rect::new((32, 0), (32, 38)).tiles().collect();
        stage.try_edit(&wall, BLOCK, Occupied::Refuse).unwrap();
        stage.run(5);
        stage.edit((32, 10), OPEN);
        assert!(stage.walk(agent, 40).contains(&(32, 10).into()));
    }
}

#[test]
fn unreachable_is_known_at_once_and_ends_when_a_way_opens() {
    let barriers = [(BLOCK, OPEN), (Work::Door(Some(1)), Work::Door(None))];
    for (close, open) in barriers {
        let mut stage = Stage::new(&floor(100, 1), Moves::Eight);
        let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((99, 0))));
        for round in 1..=2 {
            stage.edit((64, 0), close);
            stage.step();
            assert_eq!(stage.status(agent), Status::Unreachable);
            stage.settle(1);
            stage.edit((64, 0), open);
            stage.step();
            assert_eq!(stage.status(agent), Status::Moving);
            assert_eq!([EventKinds::UNREACHABLE, EventKinds::RESUMED].map(|kind| stage.count(agent, kind)), [round; 2]);
        }
        stage.finish(&[agent], 110);
    }
}

#[test]
fn an_eviction_is_the_move_of_its_tick() {
    let mut stage = Stage::new(&ascii("#.......#"), Moves::Four);
    let agent = stage.spawn(Agent::at((1, 0)).order(Goal::tile((7, 0))));
    let refusal = stage.try_edit(&[(1, 0).into()], BLOCK, Occupied::Refuse);
    assert_eq!(refusal.unwrap_err().to_string(), format!("tile (1, 0) is occupied by {agent}"));
    stage.edit((1, 0), BLOCK);
    stage.step();
    assert!(matches!(stage.sim.events(), [Event::Evicted { from: Tile { x: 1, .. }, to: Tile { x: 2, .. }, .. }]));
    stage.step();
    assert_eq!(stage.at(agent).x, 3);
}

#[test]
fn holders_and_large_bodies_are_evicted_but_never_through_a_wall() {
    let mut stage = Stage::new(&ascii("..#...... ..#......"), Moves::Eight);
    let holder = stage.spawn(Agent::at((1, 0)).order(Order::Hold));
    let large = stage.spawn_as(&sized(2), Agent::at((3, 0)));
    stage.edit((4, 1), BLOCK);
    assert_eq!(stage.at(large), (5, 0).into());
    let room: Vec<_> = Rect::new((0, 0), (1, 1)).tiles().collect();
    assert_eq!(stage.try_edit(&room, BLOCK, Occupied::Evict), Err(Error::NoRoom((1, 0).into())));
    stage.try_edit(&[room[0], room[1], room[3]], BLOCK, Occupied::Evict).unwrap();
    stage.run(3);
    assert_eq!((stage.at(holder), stage.status(holder)), (room[2], Status::Holding));
}

#[test]
fn an_eviction_finds_the_nearest_tile_even_round_a_corner() {
    let mut stage = Stage::new(&ascii("...... .###.# .#...# ######"), Moves::Four);
    let agent = stage.spawn(Agent::at((0, 2)));
    for at in [(0, 1), (0, 0), (1, 0), (2, 0)] {
        stage.spawn(Agent::at(at));
    }
    stage.edit((0, 2), BLOCK);
    assert_eq!(stage.at(agent), (2, 2).into());
}

#[test]
fn an_approach_ends_nearest_to_the_goal_and_follows_the_edits() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&ascii(".....####. .....####. .....####."), moves);
        let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((9, 1)).approach()));
        for x in 5..9 {
            stage.settle(30);
            assert_eq!((stage.at(agent), stage.status(agent)), ((x - 1, 1).into(), Status::Unreachable));
            stage.edit((x, 1), OPEN);
        }
        stage.finish(&[agent], 10);
        assert_eq!(stage.at(agent), (9, 1).into());
    }
}

#[test]
fn an_agent_whose_goal_is_built_over_returns_when_it_is_cleared() {
    let mut stage = Stage::new(&floor(5, 5), Moves::Eight);
    let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((2, 2))));
    stage.finish(&[agent], 10);
    stage.edit((2, 2), BLOCK);
    stage.settle(5);
    assert_eq!(stage.status(agent), Status::Unreachable);
    stage.edit((2, 2), OPEN);
    stage.finish(&[agent], 10);
    assert_eq!(stage.at(agent), (2, 2).into());
}

#[test]
fn an_eviction_counts_as_a_move_whatever_its_cause() {
    let (mut sim, key) = (builder(&floor(5, 1)).build().unwrap(), Key::new(1));
    sim.edit([Edit::door((4, 0), key)], Occupied::Evict).unwrap();
    let [_, porter] = [Agent::at((0, 0)), Agent::at((4, 0)).keys([key])].map(|agent| sim.spawn(agent).unwrap());
    sim.block((0, 0)).unwrap();
    assert_eq!(sim.counters().moves, 1);
    for _ in 0..2 {
        sim.set_keys(porter, []).unwrap();
        assert_eq!(sim.counters().moves, 2);
    }
}
