//! Teleports, parking, and the nearest free tile.

use throng::{Agent, Command, Error, Goal, Moves, Order, Outcome, Placement, Rect, Status, Tile};

use crate::stage::{Stage, ascii, builder, floor};

#[test]
fn a_teleport_keeps_the_goal() {
    let mut stage = Stage::new(&ascii("...#......"), Moves::Four);
    let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((9, 0))));
    stage.step();
    assert_eq!(stage.status(agent), Status::Unreachable);
    for _ in 0..2 {
        stage.apply(Command::Teleport(agent, (5, 0).into(), Placement::Exact)).unwrap();
        assert_eq!(stage.finish(&[agent], 10), 5);
        assert_eq!(stage.at(agent).x, 9);
    }
}

#[test]
fn a_parked_agent_frees_its_tile_and_obeys_once_it_is_placed() {
    let mut stage = Stage::new(&floor(8, 1), Moves::Four);
    let guard = stage.spawn(Agent::at((3, 0)).order(Order::Hold));
    let walker = stage.spawn(Agent::at((0, 0)).order(Goal::tile((7, 0))));
    let recruit = stage.spawn(Agent::parked().order(Goal::tile((1, 0))));
    stage.run(5);
    stage.apply(Command::Park(guard)).unwrap();
    stage.finish(&[walker], 10);
    assert_eq!([guard, recruit].map(|agent| stage.status(agent)), [Status::Parked; 2]);
    assert_eq!((stage.sim.position(guard), stage.sim.agent_count()), (Err(Error::Parked(guard)), 3));

    let mut place = |agent| stage.apply(Command::Place(agent, (7, 0).into(), Placement::Nearest));
    assert_eq!([place(guard), place(recruit)], [6, 5].map(|x| Ok(Outcome::Tile((x, 0).into()))));
    stage.finish(&[recruit], 10);
    assert_eq!((stage.status(guard), stage.at(recruit).x), (Status::Holding, 1));
}

#[test]
fn a_crowd_spawns_on_the_nearest_free_tiles_of_its_own_room() {
    let mut sim = builder(&ascii(".....#... .....#... .....#... .....#... .....#...")).build().unwrap();
    let ids = sim.spawn_all(vec![Agent::near((4, 2)); 25]).unwrap();
    let tiles: Vec<Tile> = ids.iter().map(|&id| sim.position(id).unwrap()).collect();
    assert!(tiles.is_sorted_by_key(|tile| (tile.x - 4).abs() + (tile.y - 2).abs()));
    assert!(tiles.iter().all(|&tile| Rect::new((0, 0), (4, 4)).contains(tile)));
    assert_eq!(sim.spawn(Agent::near((4, 2))), Err(Error::NoRoom((4, 2).into())));
    assert_eq!(sim.spawn(Agent::near((5, 2))).and_then(|id| sim.position(id)), Ok((6, 2).into()));
}

#[test]
fn the_nearest_room_for_a_large_body_is_never_behind_a_wall() {
    let mut sim = builder(&ascii(&[".....#....."; 6].join(" "))).build().unwrap();
    let ogre = sim.add_class(throng::Class::new().size(2)).unwrap();
    let ogres = sim.spawn_all(vec![Agent::near((4, 2)).class(ogre); 4]).unwrap();
    assert!(ogres.into_iter().all(|agent| sim.position(agent).unwrap().x < 4));
}
