//! What a class and its keys let an agent do.

use std::collections::BTreeSet;

use throng::{
    Agent, Class, Command, Event, EventKinds, Goal, Key, Moves, Obstacle, Order, Rect, Status, Terrain, Tile,
};
use throng_tests::referee::Profile;

use crate::stage::{BOTH_MOVES, OPEN, Stage, Work, ascii, floor, sized};

const MUD: Terrain = Terrain::floor(1);
const WATER: Terrain = Terrain::wall(1);
const FENCE: Terrain = Terrain::wall(2);
const PALISADE: Terrain = Terrain::wall(3);

/// The tiles that contacts named in the last tick.
fn attacked(stage: &Stage) -> BTreeSet<Tile> {
    let tile =
        |event: &Event| if let Event::Contact { with: Obstacle::Tile(tile), .. } = *event { Some(tile) } else { None };
    stage.sim.events().iter().filter_map(tile).collect()
}

#[test]
fn each_class_takes_the_way_that_is_cheapest_for_it() {
    let cases = [
        (MUD, vec![], true),
        (MUD, vec![(MUD, Some(3))], true),
        (MUD, vec![(MUD, Some(9))], false),
        (MUD, vec![(MUD, None)], false),
        (WATER, vec![], false),
        (WATER, vec![(WATER, Some(2))], true),
    ];
    for (terrain, footings, goes_straight) in cases {
        let mut stage = Stage::new(&ascii("..... .###. ....."), Moves::Four);
        stage.edit((2, 0), Work::Terrain(terrain));
        let agent = stage.spawn_as(&Profile { footings, ..sized(1) }, Agent::at((0, 0)).order(Goal::tile((4, 0))));
        assert_eq!(stage.walk(agent, 20).len(), if goes_straight { 4 } else { 8 });
    }
}

#[test]
fn keys_can_change_at_any_tick() {
    let mut stage = Stage::new(&floor(12, 1), Moves::Four);
    stage.edit((5, 0), Work::Door(Some(1)));
    let agent = stage.spawn_as(&Profile { keys: vec![2], ..sized(1) }, Agent::at((0, 0)).order(Goal::tile((11, 0))));
    let give = |stage: &mut Stage, keys: &[Key]| stage.apply(Command::SetKeys(agent, keys.to_vec())).unwrap();
    stage.run(3);
    assert_eq!((stage.status(agent), stage.at(agent).x), (Status::Unreachable, 0));
    give(&mut stage, &[Key::new(1)]);
    stage.run(4);
    give(&mut stage, &[]);
    stage.run(3);
    assert_eq!((stage.status(agent), stage.at(agent).x), (Status::Unreachable, 4));
    give(&mut stage, &[Key::new(3), Key::new(1)]);
    stage.step();
    assert_eq!(stage.at(agent).x, 5);
    give(&mut stage, &[]);
    assert_ne!(stage.at(agent).x, 5, "it is evicted from the door");
    give(&mut stage, &[Key::new(1)]);
    stage.finish(&[agent], 12);
    assert_eq!(stage.count(agent, EventKinds::EVICTED), 1);
}

#[test]
fn flyers_pass_through_agents_and_marks_and_bar_nobody() {
    let mut stage = Stage::new(&floor(9, 1), Moves::Four);
    let flyer = Profile { flies: true, ..sized(1) };
    stage.spawn(Agent::at((4, 0)).order(Order::Hold));
    stage.edit((5, 0), Work::Mark(true));
    stage.spawn_as(&flyer, Agent::at((2, 0)).order(Order::Hold));
    let flyers = [(); 3].map(|()| stage.spawn_as(&flyer, Agent::at((0, 0)).order(Goal::tile((8, 0)))));
    let walker = stage.spawn(Agent::at((0, 0)).order(Goal::tile((3, 0))));
    assert!(stage.finish(&[flyers[0], flyers[1], flyers[2], walker], 20) <= 9);
    assert_eq!(stage.tiles(&flyers), [(8, 0).into(); 3]);
    assert_eq!(stage.sim.agent_at((8, 0)), Ok(None));
}

#[test]
fn a_breacher_stops_at_the_weakest_point_and_names_it() {
    for (moves, size) in BOTH_MOVES.into_iter().zip([1, 1]).chain([(Moves::Eight, 2)]) {
        let mut stage = Stage::new(&floor(20, 12), moves);
        let weak = Rect::new((10, 8), (10, 7 + size));
        for tile in Rect::new((10, 0), (10, 11)).tiles() {
            stage.edit(tile, Work::Terrain(if weak.contains(tile) { FENCE } else { PALISADE }));
        }
        let class = Class::new().breach(FENCE, 5).breach(PALISADE, 60);
        let agent = stage.try_spawn(&sized(size), class, Agent::at((0, 2)).order(Goal::tile((17, 2)))).unwrap();
        for _ in 0..size {
            stage.until(40, |stage| !attacked(stage).is_empty());
            let wall = attacked(&stage).pop_first().unwrap();
            assert!(weak.contains(wall), "it attacks {wall}");
            stage.run(30);
            assert_eq!((attacked(&stage), stage.at(agent).x), ([wall].into(), 10 - size));
            stage.edit(wall, OPEN);
        }
        stage.finish(&[agent], 40);
    }
}

#[test]
fn a_horde_spreads_along_a_breakable_wall_and_refills_its_front_rank() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(30, 15), moves);
        (0..15).for_each(|y| stage.edit((18, y), Work::Terrain(FENCE)));
        let class = Class::new().breach(FENCE, 20);
        let spawn = |at| stage.try_spawn(&sized(1), class.clone(), Agent::at(at).order(Goal::tile((26, 7)))).unwrap();
        let mut horde: Vec<_> = Rect::new((0, 5), (13, 9)).tiles().map(spawn).collect();
        for _ in 0..3 {
            stage.until(120, |stage| attacked(stage).len() >= 12);
            assert!(attacked(&stage).iter().all(|tile| tile.x == 18));
            let fallen: Vec<_> = horde.extract_if(.., |agent| stage.at(*agent).x == 17).collect();
            stage.apply(Command::Despawn(fallen)).unwrap();
        }
        (6..9).for_each(|y| stage.edit((18, y), OPEN));
        stage.finish(&horde, 300);
    }
}
