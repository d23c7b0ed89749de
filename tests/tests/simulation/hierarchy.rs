//! Routes by tables and legs. Without memory for fields, even a small world needs them.

use throng::{Agent, Class, Edit, Event, Goal, Map, Moves, Obstacle, Occupied, Rect, Status, Swaps, Terrain, Tile};

use crate::dice::for_seeds;
use crate::stage::{BLOCK, BOTH_MOVES, OPEN, Stage, Work, builder, floor, sized};

fn frugal(map: &Map, moves: Moves) -> Stage {
    Stage::with(map, Swaps::Never, builder(map).moves(moves).route_memory(1))
}

fn manhattan(a: Tile, b: Tile) -> u32 {
    a.x.abs_diff(b.x) + a.y.abs_diff(b.y) + a.z.abs_diff(b.z)
}

/// Changes the navs, as a colony that is being built does in every tick.
fn fidget(stage: &mut Stage, tile: Tile) {
    stage.edit(tile, Work::Cost(1 + stage.tick() as u8 % 2));
}

#[test]
fn lone_walkers_reach_goals_that_are_edited_in_a_world_that_keeps_changing() {
    for_seeds(12, |dice| {
        let (size, walls) = ((dice.within(70..150), dice.within(70..120), dice.within(1..3)), dice.within(10..30));
        let mut stage = frugal(&dice.map(size, walls, 30), dice.moves());
        let bounds = stage.sim.bounds();
        for top in (1..size.2).flat_map(|z| [z; 3]).map(|z| Tile { z, ..dice.tile(bounds) }).collect::<Vec<_>>() {
            stage.try_edit(&[top, Tile { z: 0, ..top }], OPEN, Occupied::Evict).unwrap();
            stage.stairs(Tile { z: 0, ..top }, top, 1);
        }
        let (land, is_restless) = (stage.mainland(&sized(1)), dice.percent(50));
        let [start, first, far] = dice.sample(&land, 3)[..] else { unreachable!() };
        let around = land.iter().copied().filter(|tile| manhattan(*tile, first) <= 16).collect();
        let last = if dice.percent(70) { dice.sample(&around, 1)[0] } else { far };
        let ends = if dice.percent(30) { vec![last, far] } else { vec![last] };
        let goal = stage.sim.add_goal(Goal::tile(first)).unwrap();
        let agent = stage.spawn(Agent::at(start).order(goal));
        stage.run(dice.within(1..120) as u64);
        stage.sim.set_goal(goal, Goal::set(ends.clone())).unwrap();
        while !ends.contains(&stage.at(agent)) {
            assert!(stage.tick() < 2500, "it is at {}, bound for {ends:?}\n{}", stage.at(agent), stage.picture());
            if is_restless {
                fidget(&mut stage, far);
            }
            stage.step();
        }
    });
}

#[test]
fn a_walker_follows_its_goal_upstairs() {
    for moves in BOTH_MOVES {
        let mut stage = frugal(&Map::new(32, 32, 2).unwrap(), moves);
        stage.stairs((20, 20, 0), (20, 20, 1), 1);
        let goal = stage.sim.add_goal(Goal::tile((10, 10, 0))).unwrap();
        let agent = stage.spawn(Agent::at((2, 2, 0)).order(goal));
        stage.step();
        stage.sim.set_goal(goal, Goal::tile((10, 10, 1))).unwrap();
        stage.finish(&[agent], 80);
    }
}

#[test]
fn one_who_approaches_keeps_to_its_gate_where_the_nearer_one_is_the_longer_walk() {
    let mut map = floor(160, 96);
    let corridor = [(32, 37), (60, 37), (60, 47), (35, 47), (35, 58), (63, 58)];
    let is_open = |tile| corridor.array_windows().any(|&[from, to]| Rect::new(from, to).contains(tile));
    let walls = Rect::new((32, 32), (63, 63)).tiles().filter(|&tile| !is_open(tile)).chain([(48, 2).into()]);
    walls.for_each(|tile| map.set_terrain(tile, Terrain::WALL).unwrap());
    for moves in BOTH_MOVES {
        let mut stage = frugal(&map, moves);
        let agent = stage.spawn(Agent::at((47, 47)).order(Goal::tile((48, 2)).approach()));
        stage.settle(250);
        assert_eq!((stage.status(agent), manhattan(stage.at(agent), (48, 2).into())), (Status::Unreachable, 1));
    }
}

#[test]
fn steady_edits_keep_nobody_from_stairs_beyond_its_field() {
    let mut stage = Stage::new(&Map::new(256, 64, 3).unwrap(), Moves::Eight);
    stage.stairs((250, 50, 0), (250, 50, 1), 1);
    stage.step();
    let agent = stage.spawn(Agent::at((16, 16, 0)).order(Goal::tile((16, 16, 1))));
    for _ in 0..40 {
        fidget(&mut stage, (200, 5, 2).into());
        stage.step();
    }
    assert!(stage.at(agent).x > 40, "it is at {}", stage.at(agent));
}

#[test]
fn steady_edits_keep_nobody_from_its_own_side_of_a_goal() {
    let mut stage = frugal(&floor(300, 40), Moves::Four);
    stage.try_edit(&Rect::new((100, 0), (100, 39)).tiles().collect::<Vec<_>>(), BLOCK, Occupied::Evict).unwrap();
    let goal = Goal::tile((100, 20)).within(3);
    stage.spawn(Agent::at((0, 20)).order(goal.clone()));
    stage.run(3);
    let agent = stage.spawn(Agent::at((299, 20)).order(goal));
    for _ in 0..60 {
        fidget(&mut stage, (5, 5).into());
        stage.step();
    }
    assert!(stage.at(agent).x < 280, "it is at {}", stage.at(agent));
}

#[test]
fn a_barricade_at_the_top_of_the_stairs_is_breached() {
    let (foot, top, fence) = (Tile::new(5, 5, 0), Tile::new(5, 5, 1), Terrain::wall(1));
    let mut sim = builder(&Map::new(12, 12, 2).unwrap()).build().unwrap();
    sim.edit([Edit::stairs(foot, top, 1), Edit::terrain(top, fence)], Occupied::Evict).unwrap();
    let horde = sim.add_class(Class::new().breach(fence, 12)).unwrap();
    let agent = sim.spawn(Agent::at((0, 0)).class(horde).order(Goal::tile((9, 9, 1)))).unwrap();
    (0..20).for_each(|_| sim.step());
    assert!(matches!(sim.events(), [Event::Contact { with: Obstacle::Tile(wall), .. }] if *wall == top));
    sim.open(top).unwrap();
    (0..20).for_each(|_| sim.step());
    assert_eq!(sim.status(agent), Ok(Status::Arrived));
}
