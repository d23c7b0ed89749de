//! The group move.

use std::collections::BTreeSet;

use throng::{Agent, AgentId, Error, Goal, GroupSpeed, Moves, Order, Rect, Status, Tile};
use throng_tests::referee::Profile;

use crate::dice::for_seeds;
use crate::stage::{BLOCK, BOTH_MOVES, OPEN, Stage, Work, ascii, builder, floor, sized};

fn set(tiles: impl IntoIterator<Item = Tile>) -> BTreeSet<Tile> {
    tiles.into_iter().collect()
}

/// Moves a group, which must end on exactly the places that it was given. Returns those, and the ticks taken.
#[track_caller]
fn march(stage: &mut Stage, members: &[AgentId], to: impl Into<Tile>, ticks: u64) -> (Vec<Tile>, u64) {
    let places = stage.sim.move_group(members.to_vec(), to, GroupSpeed::Own).unwrap();
    let taken = stage.finish(members, ticks);
    let sorted = |mut tiles: Vec<Tile>| {
        tiles.sort();
        tiles
    };
    assert_eq!(sorted(stage.tiles(members)), sorted(places.clone()), "\n{}", stage.picture());
    (places, taken)
}

#[test]
fn a_block_keeps_its_formation_and_forms_a_disc() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(80, 40), moves);
        let members = stage.fill(Rect::new((2, 14), (13, 25)), |agent| agent);
        let starts = stage.tiles(&members);
        let (places, _) = march(&mut stage, &members, (60, 20), 110);
        assert_eq!(set(places.clone()).len(), 144);
        for (start, place) in starts.into_iter().zip(places) {
            assert!((place.x - 60).pow(2) + (place.y - 20).pow(2) <= 49, "{place} is outside the disc");
            assert!((start.x + 52 - place.x).abs() <= 3 && (start.y - place.y).abs() <= 3, "{start} goes to {place}");
        }
    }
}

#[test]
fn the_first_through_a_door_do_not_wall_off_the_rest() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(40, 20), moves);
        (0..20).filter(|&y| y != 3).for_each(|y| stage.edit((25, y), BLOCK));
        let members = stage.fill(Rect::new((2, 5), (13, 14)), |agent| agent);
        march(&mut stage, &members, (31, 8), 400);
    }
}

#[test]
fn a_group_fills_a_dead_end_from_the_back() {
    let mut stage = Stage::new(&ascii("....######## ............ ....########"), Moves::Four);
    let members = stage.fill(Rect::new((0, 0), (1, 2)), |agent| agent);
    let (places, _) = march(&mut stage, &members, (11, 1), 40);
    assert_eq!(set(places), set(Rect::new((6, 1), (11, 1)).tiles()));
}

#[test]
fn places_fit_each_body_and_avoid_holders_marks_and_walls() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(50, 30), moves);
        let holder = stage.spawn(Agent::at((35, 15)).order(Order::Hold));
        stage.edit((38, 13), Work::Mark(true));
        stage.edit((33, 18), BLOCK);
        let sizes = [1; 20].into_iter().chain([2, 2, 2, 3]);
        let members: Vec<_> = sizes.map(|size| stage.spawn_as(&sized(size), Agent::near((8, 15)))).collect();
        let (places, _) = march(&mut stage, &members, (35, 15), 400);
        assert!(places.iter().all(|&place| Rect::new((29, 9), (40, 20)).contains(place)), "{places:?}");
        assert_eq!(stage.at(holder), (35, 15).into());
    }
}

#[test]
fn those_who_cannot_get_there_gather_as_near_as_they_can() {
    let mut stage = Stage::new(&ascii("......#..... ............ ......#....."), Moves::Eight);
    stage.edit((6, 1), Work::Door(Some(1)));
    let keyed = stage.spawn_as(&Profile { keys: vec![1], ..sized(1) }, Agent::at((1, 1)));
    let other = stage.spawn(Agent::at((0, 1)));
    assert_eq!(march(&mut stage, &[keyed, other], (10, 1), 30).0, [(10, 1).into(), (5, 1).into()]);
}

#[test]
fn a_group_spills_down_the_stairs_when_its_layer_is_full() {
    let mut stage = Stage::new(&throng::Map::from_layers(["......\n......", "..####\n..####"]).unwrap(), Moves::Four);
    stage.stairs((0, 0, 0), (0, 0, 1), 1);
    let members = stage.fill(Rect::new((3, 0), (5, 1)), |agent| agent);
    let places = stage.sim.move_group(members.clone(), (1, 1, 1), GroupSpeed::Own).unwrap();
    assert_eq!(places.iter().filter(|place| place.z == 1).count(), 4);
    stage.finish(&members, 200);
}

#[test]
fn matched_speed_lasts_until_arrival_or_the_next_order() {
    let lead = |speed: GroupSpeed| {
        let mut stage = Stage::new(&floor(60, 6), Moves::Four);
        let quick = stage.spawn(Agent::at((0, 2)));
        let slow = stage.spawn_as(&Profile { speed: 0.25, ..sized(1) }, Agent::at((0, 3)));
        stage.sim.move_group([quick, slow], (30, 3), speed).unwrap();
        stage.run(24);
        let lead = stage.at(quick).x - stage.at(slow).x;
        stage.finish(&[quick, slow], 200);
        stage.sim.order(quick, Goal::tile(stage.at(quick).offset(20, 0))).unwrap();
        assert!(stage.until(30, |stage| stage.status(quick) == Status::Arrived) <= 22);
        lead
    };
    assert!(lead(GroupSpeed::Own) >= 16);
    assert!(lead(GroupSpeed::Matched).abs() <= 1);
}

#[test]
fn a_bad_group_is_refused_whole() {
    let mut sim = builder(&ascii("...#.")).build().unwrap();
    let ids = sim.spawn_all([Agent::at((0, 0)), Agent::at((1, 0)), Agent::parked()]).unwrap();
    sim.edit([throng::Edit::link((2, 0), (4, 0))], Default::default()).unwrap();
    let (hash, nobody) = (sim.state_hash(), AgentId::new(9));
    let mut refusal = |members: &[AgentId], x| sim.move_group(members.to_vec(), (x, 0), GroupSpeed::Own).unwrap_err();
    assert_eq!(refusal(&[ids[0], ids[0]], 2), Error::RepeatedAgent(ids[0]));
    assert_eq!(refusal(&[ids[0], nobody], 2), Error::UnknownAgent(nobody));
    assert_eq!(refusal(&ids, 2), Error::Parked(ids[2]));
    assert!(matches!(refusal(&ids[..2], 5), Error::OutOfBounds { .. }));
    assert_eq!(sim.move_group([], (0, 0), GroupSpeed::Matched), Ok(Vec::new()));
    assert_eq!(sim.state_hash(), hash);
}

#[test]
fn the_order_of_the_members_does_not_matter() {
    let places = |is_reversed: bool| {
        let mut sim = builder(&floor(30, 30)).build().unwrap();
        let mut members = sim.spawn_all(vec![Agent::near((3, 3)); 30]).unwrap();
        if is_reversed {
            members.reverse();
        }
        let places = sim.move_group(members.clone(), (20, 20), GroupSpeed::Own).unwrap();
        members.into_iter().zip(places).collect::<BTreeSet<_>>()
    };
    assert_eq!(places(false), places(true));
}

#[test]
fn scattered_groups_form_up_in_random_worlds() {
    for_seeds(15, |dice| {
        let (walls, longest) = (dice.within(0..22), dice.within(1..8));
        let mut stage = Stage::new(&dice.map((40, 36, 1), walls, longest), dice.moves());
        stage.edit((20, 18), OPEN);
        let land = stage.mainland(&sized(1));
        let count = dice.within(2..150) as usize;
        let profiles = [sized(1), Profile { speed: 0.5, ..sized(1) }, Profile { keys: vec![1], ..sized(1) }];
        let starts = dice.sample(&land, count.min(land.len() / 2));
        let members: Vec<_> = starts.iter().map(|at| stage.spawn_as(&dice.pick(&profiles), Agent::at(at))).collect();
        march(&mut stage, &members, dice.sample(&land, 1)[0], 1500);
    });
}

#[test]
fn ten_thousand_get_a_place_each_in_a_disc() {
    let mut sim = builder(&floor(300, 140)).build().unwrap();
    let members = sim.spawn_all(Rect::new((10, 20), (109, 119)).tiles().map(Agent::at)).unwrap();
    let places = set(sim.move_group(members, (200, 70), GroupSpeed::Matched).unwrap());
    assert_eq!(places.len(), 10_000);
    assert!(places.iter().all(|place| (place.x - 200).pow(2) + (place.y - 70).pow(2) <= 57 * 57));
}

#[test]
fn a_large_group_comes_to_rest_and_again_after_a_stranger_has_walked_through() {
    let map = floor(110, 52);
    let mut stage = Stage::with(&map, Default::default(), builder(&map).route_memory(0));
    let mut all = stage.fill(Rect::new((0, 6), (39, 45)), |agent| agent);
    let (places, _) = march(&mut stage, &all, (80, 26), 600);
    let stranger = stage.spawn(Agent::at((50, 26)).order(Goal::tile((109, 26))));
    all.push(stranger);
    stage.finish(&all, 400);
    assert!(set(stage.tiles(&all[..1600])) == set(places));
}

#[test]
fn a_matched_speed_ends_at_the_groups_destination() {
    let mut stage = Stage::new(&floor(60, 5), Moves::Four);
    let fast = stage.spawn(Agent::at((0, 1)));
    let slow = stage.spawn_as(&Profile { speed: 0.25, ..sized(1) }, Agent::at((0, 3)));
    stage.sim.move_group([fast, slow], (8, 2), GroupSpeed::Matched).unwrap();
    stage.sim.order(fast, Order::Queue(Goal::tile((58, 2)).into())).unwrap();
    stage.until(60, |stage| stage.at(fast).x == 12);
    assert!(stage.until(200, |stage| stage.at(fast).x == 52) <= 42);
}
