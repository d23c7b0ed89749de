//! Group orders with a formation: its shape, holding it on the march, gaps, queues and members that are gone.

use std::collections::BTreeSet;

use throng::{
    Agent, AgentId, Command, CommandKinds, Error, EventKinds, Formation, GroupOrder, Moves, Order, Outcome, Rect,
    Rules, Status, Tile,
};
use throng_tests::referee::Profile;

use crate::dice::for_seeds;
use crate::stage::{BLOCK, BOTH_MOVES, Stage, builder, floor, sized};

fn give(stage: &mut Stage, order: GroupOrder) -> Vec<Tile> {
    let Ok(Outcome::Members(members)) = stage.apply(Command::OrderGroup(order)) else { panic!("it was refused") };
    members.into_iter().map(|(_, place)| place).collect()
}

fn block(stage: &mut Stage, low: (i32, i32), side: i32, speed: f64) -> Vec<AgentId> {
    let (area, profile) =
        (Rect::new(low, (low.0 + side - 1, low.1 + side - 1)), Profile { speed, ..Default::default() });
    area.tiles().map(|tile| stage.spawn_as(&profile, Agent::at(tile))).collect()
}

/// How far the worst member is from where it would be if the group had `shape` around its present mean.
fn distortion(tiles: &[Tile], shape: &[Tile]) -> f64 {
    let shifts: Vec<_> = tiles.iter().zip(shape).map(|(a, b)| (f64::from(a.x - b.x), f64::from(a.y - b.y))).collect();
    let mean = shifts.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    let mean = (mean.0 / tiles.len() as f64, mean.1 / tiles.len() as f64);
    shifts.iter().map(|it| (it.0 - mean.0).hypot(it.1 - mean.1)).fold(0.0, f64::max)
}

/// Whether each slot of `shape`, around the group's present mean, has somebody near it. Members may have traded theirs.
fn is_in_shape(tiles: &[Tile], shape: &[Tile]) -> bool {
    let mean =
        |tiles: &[Tile], axis: fn(&Tile) -> i32| f64::from(tiles.iter().map(axis).sum::<i32>()) / tiles.len() as f64;
    let (dx, dy) = (mean(tiles, |it| it.x) - mean(shape, |it| it.x), mean(tiles, |it| it.y) - mean(shape, |it| it.y));
    let are_near =
        |tile: &Tile, slot: &Tile| (f64::from(tile.x - slot.x) - dx).hypot(f64::from(tile.y - slot.y) - dy) < 1.9;
    shape.iter().all(|slot| tiles.iter().any(|tile| are_near(tile, slot)))
        && tiles.iter().all(|tile| shape.iter().any(|slot| are_near(tile, slot)))
}

fn have_arrived(stage: &Stage, members: &[AgentId]) -> bool {
    members.iter().all(|&member| stage.status(member) == Status::Arrived)
}

fn picture(places: &[Tile]) -> String {
    let (xs, ys) = (places.iter().map(|it| it.x), places.iter().map(|it| it.y));
    let (left, right) = (xs.clone().min().unwrap(), xs.max().unwrap());
    let row =
        |y| (left..=right).map(|x| if places.contains(&Tile::new(x, y, 0)) { 'o' } else { '.' }).collect::<String>();
    (ys.clone().min().unwrap()..=ys.max().unwrap()).map(row).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_block_keeps_its_shape_at_any_bearing_and_loses_no_time() {
    for_seeds(24, |dice| {
        let (moves, speed) = (dice.moves(), dice.pick(&[1.0, 0.7, 0.2]));
        let mut stage = Stage::new(&floor(200, 200), moves);
        let members = block(&mut stage, (97, 97), 6, speed);
        let (shape, to) = (stage.tiles(&members), dice.tile(Rect::new((5, 5), (194, 194))));
        let places = give(&mut stage, GroupOrder::new(members.clone(), to).formation(Formation::Keep));
        let steps = f64::from((to.x - 100).abs() + (to.y - 100).abs());
        stage.until(((steps + 4.0) / speed) as u64, |stage| {
            assert!(distortion(&stage.tiles(&members), &shape) <= 3.0, "in tick {}", stage.tick());
            have_arrived(stage, &members)
        });
        stage.settle(20);
        assert!(stage.tiles(&members) == places && distortion(&places, &shape) == 0.0);
    });
}

#[test]
fn each_formation_has_its_shape() {
    let slots = Formation::Slots(vec![(0, 0), (0, 0), (-1, 2), (2, 0), (1, 1), (0, -1), (9, 9)]);
    for (formation, spacing, facing, expected) in [
        (Formation::Line, 2, (0, -1), "o.o.o.o.o.o"),
        (Formation::Line, 1, (5, 0), "o o o o o o"),
        (Formation::Line, 1, (1, 1), ".....o ....o. ...o.. ..o... .o.... o....."),
        (Formation::Box, 1, (0, 1), "ooo ooo"),
        (Formation::Wedge, 2, (0, -3), "..o.. ..... .o.o. ..... o.o.o"),
        (slots, 1, (1, 0), ".o.. .ooo ..o. o..."),
        (Formation::Keep, 7, (0, 1), "o o o o o o"),
    ] {
        let mut stage = Stage::new(&floor(64, 64), Moves::Eight);
        let members = stage.fill(Rect::new((4, 4), (9, 4)), |agent| agent);
        let order = GroupOrder::new(members.clone(), (40, 40)).formation(formation).spacing(spacing).facing(facing);
        assert_eq!(picture(&give(&mut stage, order)), expected);
        stage.finish(&members, 90);
        assert_eq!(picture(&stage.tiles(&members)), expected);
    }
}

#[test]
fn a_crowd_forms_up_early_on_paths_that_do_not_cross() {
    for_seeds(12, |dice| {
        let mut stage = Stage::new(&floor(256, 96), dice.moves());
        let starts = dice.sample(&Rect::new((20, 40), (32, 52)).tiles().collect(), 21);
        let (speeds, formation) = ([1.0, 0.5], dice.pick(&[Formation::Line, Formation::Box, Formation::Wedge]));
        let mut spawn = |&tile: &Tile| {
            stage.spawn_as(&Profile { speed: dice.pick(&speeds), ..Default::default() }, Agent::at(tile))
        };
        let members: Vec<_> = starts.iter().map(&mut spawn).collect();
        let places = give(&mut stage, GroupOrder::new(members.clone(), (230, 46)).formation(formation).spacing(2));
        for (a, b) in (0..21).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let apart = |tiles: &[Tile]| (tiles[a].x - tiles[b].x, tiles[a].y - tiles[b].y);
            assert!(apart(&starts).0 * apart(&places).0 + apart(&starts).1 * apart(&places).1 >= 0);
        }
        stage.run(120);
        stage.until(480, |stage| {
            assert!(is_in_shape(&stage.tiles(&members), &places), "in tick {}", stage.tick());
            have_arrived(stage, &members)
        });
    });
}

#[test]
fn a_formation_narrows_at_a_gap_and_forms_again() {
    for_seeds(16, |dice| {
        let (width, length, top) = (dice.within(2..5), dice.within(1..12), dice.within(20..70));
        let mut stage = Stage::new(&floor(220, 96), dice.moves());
        let wall = Rect::new((60, 0), (59 + length, 95)).tiles().filter(|tile| !(top..top + width).contains(&tile.y));
        wall.for_each(|tile| stage.edit(tile, BLOCK));
        let mut members = block(&mut stage, (10, 44), 5, 1.0);
        members.extend(dice.percent(50).then(|| stage.spawn_as(&sized(2), Agent::at((7, 46)))));
        let formation = dice.pick(&[Formation::Keep, Formation::Box, Formation::Wedge]);
        let places = give(&mut stage, GroupOrder::new(members.clone(), (200, 48)).formation(formation).spacing(2));
        stage.until(500, |stage| stage.tiles(&members).iter().all(|tile| tile.x > 150));
        assert!(is_in_shape(&stage.tiles(&members), &places), "{:?}", stage.tiles(&members));
        stage.finish(&members, 100);
        assert_eq!(BTreeSet::from_iter(stage.tiles(&members)), BTreeSet::from_iter(places));
    });
}

#[test]
fn every_formation_comes_to_rest_among_walls() {
    for_seeds(24, |dice| {
        let mut stage = Stage::new(&dice.map((70, 70, 1), 12, 12), dice.moves());
        let mainland = stage.mainland(&Profile::default());
        let [from, to] = dice.sample(&mainland, 2)[..] else { unreachable!() };
        let members: Vec<_> = (0..dice.within(1..30)).map(|_| stage.spawn(Agent::near(from))).collect();
        let formation = dice.pick(&[Formation::Keep, Formation::Line, Formation::Box, Formation::Wedge]);
        let order = GroupOrder::new(members.clone(), to).formation(formation).facing((dice.within(-9..10), 3));
        let places = give(&mut stage, order);
        assert_eq!(BTreeSet::from_iter(&places).len(), members.len());
        stage.settle(1500);
        assert!(have_arrived(&stage, &members), "{}", stage.picture());
    });
}

#[test]
fn slots_stay_on_this_side_of_a_wall() {
    let mut stage = Stage::new(&floor(96, 96), Moves::Eight);
    (1..96).for_each(|x| stage.edit((x, 50), BLOCK));
    let members = block(&mut stage, (10, 10), 4, 1.0);
    let places = give(&mut stage, GroupOrder::new(members, (70, 48)).formation(Formation::Line).facing((1, 0)));
    assert!(places.iter().all(|place| place.y < 50), "{places:?}");
}

#[test]
fn queued_formations_are_marched_in_turn() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(128, 128), moves);
        let members = block(&mut stage, (10, 10), 3, 0.5);
        let order = |to: (i32, i32), formation| GroupOrder::new(members.clone(), to).formation(formation).spacing(2);
        give(&mut stage, order((100, 12), Formation::Wedge));
        let line = give(&mut stage, order((100, 110), Formation::Line).queued());
        let packed = give(&mut stage, order((20, 110), Formation::Pack).queued());
        stage.until(600, |stage| stage.tiles(&members).iter().all(|tile| tile.y > 70));
        assert!(is_in_shape(&stage.tiles(&members), &line), "{}", stage.picture());
        stage.settle(400);
        assert_eq!(BTreeSet::from_iter(stage.tiles(&members)), BTreeSet::from_iter(packed));
        assert!(members.iter().all(|&member| stage.count(member, EventKinds::ARRIVED) == 3));
    }
}

#[test]
fn an_order_for_one_member_takes_it_out_of_the_formation() {
    let mut stage = Stage::new(&floor(128, 64), Moves::Eight);
    let members = block(&mut stage, (10, 30), 3, 1.0);
    give(&mut stage, GroupOrder::new(members.clone(), (110, 30)).formation(Formation::Keep));
    stage.run(10);
    stage.apply(Command::Order(vec![(members[4], throng::Goal::tile((0, 0)).into())])).unwrap();
    stage.finish(&members, 130);
    assert_eq!(stage.at(members[4]), Tile::new(0, 0, 0));
}

#[test]
fn a_group_order_passes_over_the_dead_and_refuses_nonsense() {
    let mut sim = builder(&floor(32, 32)).build().unwrap();
    let [alive, dead, parked] = sim.spawn_all(vec![Agent::near((5, 5)); 3]).unwrap()[..] else { unreachable!() };
    sim.despawn(dead).and(sim.park(parked)).unwrap();
    let order = GroupOrder::new([dead, alive, parked, alive], (20, 20)).formation(Formation::Line);
    assert_eq!(sim.order_group(order.clone()), Ok(vec![(alive, Tile::new(20, 20, 0))]));
    assert_eq!(sim.order_group(GroupOrder::new([dead], (1, 1)).formation(Formation::Box)), Ok(vec![]));

    let hash = sim.state_hash();
    assert_eq!(sim.order_group(GroupOrder::new([AgentId::new(3)], (1, 1))), Err(Error::UnknownAgent(AgentId::new(3))));
    for bad in
        [order.clone().spacing(0), order.clone().facing((0, 0)), order.clone().formation(Formation::Slots(vec![]))]
    {
        assert!(matches!(sim.order_group(bad), Err(Error::Invalid { .. })));
    }
    assert_eq!(sim.state_hash(), hash);
    let far = Formation::Slots(vec![(i16::MAX, i16::MIN)]);
    assert!(sim.order_group(order.clone().formation(far).spacing(255).facing((i32::MIN, i32::MAX))).is_ok());
    (0..200).for_each(|_| sim.step());
    assert!(sim.is_at_rest() && builder(&floor(32, 32)).rules(Rules::V1).build().unwrap().order_group(order).is_err());
}

#[test]
fn a_packet_can_be_checked_and_trimmed_before_it_is_applied() {
    let [a, b, c] = [0, 1, 2].map(AgentId::new);
    let follow = Order::from(throng::Goal::agent(c));
    for (mut command, kind, named) in [
        (Command::Order(vec![(a, follow), (b, Order::Stop)]), CommandKinds::ORDERS, vec![a, b]),
        (Command::OrderGroup(GroupOrder::new([c, a], (0, 0))), CommandKinds::ORDERS, vec![c, a]),
        (Command::Despawn(vec![a]), CommandKinds::SPAWNING, vec![a]),
        (Command::Park(b), CommandKinds::PLACING, vec![b]),
        (Command::SetRouteBudget(1), CommandKinds::SETTINGS, vec![]),
    ] {
        assert_eq!((command.kind(), command.agents().collect()), (kind, named.clone()));
        command.retain_agents(|agent| agent != a);
        assert!(command.agents().eq(named.into_iter().filter(|&agent| agent != a)));
    }
}
