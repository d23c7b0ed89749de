//! Smooth poses: straight lines, curves, their bounds, and all that moves an agent without a step.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use throng::glam::{Vec2, Vec3};
use throng::{
    Agent, AgentId, Backend, Class, ClassId, Edit, Executor, Goal, Map, Moves, Occupied, Placement, Simulation,
    SmoothPose, Smoother, Speed, Status, Terrain, Tile,
};
use throng_tests::allocations::measure;
use throng_tests::dice::{Dice, for_seeds};

const BOTH_MOVES: [Moves; 2] = [Moves::Four, Moves::Eight];

fn build(map: &Map, moves: Moves) -> Simulation {
    Simulation::builder_for(map).moves(moves).backend(Backend::Cpu).executor(Executor::serial()).build().unwrap()
}

fn field(side: u32, moves: Moves) -> Simulation {
    build(&Map::new(side, side, 1).unwrap(), moves)
}

fn walker(from: impl Into<Tile>, to: impl Into<Tile>, speed: f64) -> Agent {
    Agent::at(from.into()).speed(Speed::from_tiles_per_tick(speed).unwrap()).order(Goal::tile(to.into()))
}

fn point(tile: Tile) -> Vec3 {
    Vec3::new(tile.x as f32, tile.y as f32, tile.z as f32)
}

/// From a body's anchor to its centre.
fn overhang(sim: &Simulation, agent: AgentId) -> Vec3 {
    let body = sim.body(agent).unwrap();
    (point(body.high()) - point(body.low())) / 2.0
}

fn turn(from: f32, to: f32) -> f32 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// An agent's poses from now until it has arrived and is drawn there, with so many frames after so many ticks.
fn trail(
    sim: &mut Simulation,
    smoother: &mut Smoother,
    agent: AgentId,
    (frames, ticks): (u32, u32),
) -> Vec<SmoothPose> {
    smoother.update(sim, 1.0);
    let mut poses = vec![smoother.pose(agent).unwrap()];
    while sim.status(agent) != Ok(Status::Arrived) || !poses[poses.len() - 1].is_at_rest {
        assert!(sim.tick() < 100_000, "it never comes to rest");
        (0..ticks).for_each(|_| sim.step());
        for frame in 1..=frames {
            smoother.update(sim, frame as f32 / frames as f32);
            poses.extend(smoother.pose(agent));
        }
    }
    poses
}

/// How much longer than the straight line a lone walk is drawn, and the range of its facing in degrees once it has turned.
fn measure_lone_walk(dice: &mut Dice, moves: Moves, speed: f64, rates: (u32, u32)) -> (f32, f32) {
    let (mut sim, from) = (field(320, moves), Tile::new(dice.within(144..176), dice.within(144..176), 0));
    let way =
        (Vec2::from_angle((dice.within(0..3600) as f32 / 10.0).to_radians()) * dice.within(20..140) as f32).round();
    // The staircase depends on the agent's id.
    let others = sim.spawn_all((0..dice.within(0..50)).map(|x| Agent::at((x, 0)))).unwrap();
    sim.despawn_all(others).unwrap();
    let agent = sim.spawn(walker(from, from.offset(way.x as i32, way.y as i32), speed)).unwrap();
    let poses = trail(&mut sim, &mut Smoother::new(), agent, rates);
    assert_eq!(poses[poses.len() - 1].centre, point(from) + way.extend(0.0));
    let length: f32 = poses.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre)).sum();
    let under_way = poses.iter().filter(|pose| pose.centre.distance(point(from)) > 2.0 + rates.1 as f32 * speed as f32);
    let errors = under_way.map(|pose| turn(way.to_angle(), pose.facing).to_degrees());
    let (least, most) = errors.fold((0.0_f32, 0.0_f32), |(least, most), error| (least.min(error), most.max(error)));
    (length / way.length() - 1.0, most - least)
}

#[test]
fn a_lone_unit_at_any_bearing_is_drawn_straight_and_faces_steadily() {
    // The last has a frame only for every third step.
    let paces = [(1.0, (4, 1)), (0.7, (2, 1)), (0.25, (1, 1)), (0.07, (1, 3)), (1.0, (1, 3))];
    let mut walks = Vec::new();
    for_seeds(60, |dice| {
        walks.push(BOTH_MOVES.map(|moves| paces.map(|(speed, rates)| measure_lone_walk(dice, moves, speed, rates))));
    });
    let mut misses = 0;
    for (moves, pace) in (0..2).flat_map(|moves| (0..paces.len()).map(move |pace| (moves, pace))) {
        let results = || walks.iter().map(|walk| walk[moves][pace]);
        let (excess, wobble) = results().fold((0.0_f32, 0.0_f32), |most, it| (most.0.max(it.0), most.1.max(it.1)));
        let missed = results().filter(|&(excess, wobble)| excess >= 0.015 || wobble >= 4.0).count();
        let (moves, pace, percent) = (BOTH_MOVES[moves], paces[pace], 100.0 * excess);
        println!("{moves:?} at {pace:?}: {percent:.2}% longer and a wobble of {wobble:.2}° at worst, {missed} misses");
        misses += missed;
    }
    assert_eq!(misses, 0);
}

#[test]
fn a_corner_is_rounded_in_a_curve_and_the_velocity_is_that_of_the_centre() {
    for moves in BOTH_MOVES {
        let mut sim = build(&Map::from_ascii(&format!("........{}", "\n#######.".repeat(7))).unwrap(), moves);
        let agent = sim.spawn(walker((0, 0), (7, 7), 0.25)).unwrap();
        let poses = trail(&mut sim, &mut Smoother::new(), agent, (8, 1));
        for pair in poses.windows(2) {
            let moved = (pair[1].centre - pair[0].centre).truncate() * 8.0;
            assert!(moved.distance(pair[0].velocity.midpoint(pair[1].velocity)) < 0.01, "{pair:?}");
            assert!(pair[0].velocity.distance(pair[1].velocity) < 0.07, "{pair:?}");
            assert!(turn(pair[0].facing, pair[1].facing).abs() < 0.05, "{pair:?}");
        }
        let nearest = |to: Vec3| poses.iter().map(|pose| pose.centre.distance(to)).fold(f32::MAX, f32::min);
        assert!(nearest(Vec3::new(7.0, 0.0, 0.0)) > 0.1, "it does not cut the corner");
        assert!(nearest(Vec3::new(6.5, 0.5, 0.0)) > 0.48, "its body clips the wall");
        assert!(turn(poses[poses.len() - 1].facing, FRAC_PI_2).abs() < 0.05);
    }
}

#[test]
fn the_trail_does_not_depend_on_the_frame_rate() {
    let [coarse, fine] = [1, 8].map(|frames| {
        let mut sim = build(&Dice::new(3).map((48, 48, 1), 10, 6), Moves::Eight);
        let agent = sim.spawn(Agent::near((2, 3)).order(Goal::tile((44, 30)).within(2))).unwrap();
        trail(&mut sim, &mut Smoother::new(), agent, (frames, 1))
    });
    assert!(coarse.len() > 40 && coarse.iter().eq(fine.iter().step_by(8)));
}

#[test]
fn each_class_turns_at_its_own_rate() {
    let (mut sim, mut smoother) = (field(32, Moves::Eight), Smoother::new());
    let tank = sim.add_class(Class::new()).unwrap();
    for rate in [0.0, -1.0, f32::NAN] {
        assert!(smoother.set_turn_rate(tank, rate).unwrap_err().to_string().contains("a turn rate"));
    }
    smoother.set_turn_rate(tank, 0.1).unwrap();
    smoother.set_turn_rate(ClassId::default(), f32::INFINITY).unwrap();
    let agents = sim.spawn_all([walker((4, 4), (4, 7), 1.0), walker((9, 4), (9, 7), 1.0).class(tank)]).unwrap();
    smoother.update(&sim, 1.0);
    for tick in 1..20 {
        sim.step();
        for alpha in [0.0, 0.3, 0.3, 1.0] {
            smoother.update(&sim, alpha);
        }
        let [scout, tank] = [0, 1].map(|index| smoother.pose(agents[index]).unwrap());
        assert!((scout.facing - FRAC_PI_2).abs() < 1e-4, "{scout:?}");
        assert!((tank.facing - FRAC_PI_2.min(0.1 * tick as f32)).abs() < 1e-4, "{tank:?} in tick {tick}");
        assert_eq!((tank.is_at_rest, smoother.is_still()), (tick >= 3, tick >= 16));
    }
}

#[test]
fn an_arrived_unit_is_at_rest_once_its_last_step_is_drawn() {
    let (mut sim, mut smoother) = (field(8, Moves::Four), Smoother::new());
    let ogre = sim.add_class(Class::new().size(2)).unwrap();
    let agent = sim.spawn(walker((0, 0), (3, 0), 0.125).class(ogre)).unwrap();
    while sim.status(agent) != Ok(Status::Arrived) {
        sim.step();
        smoother.update(&sim, 0.0);
    }
    for tick in 0..10 {
        smoother.update(&sim, 0.0);
        let pose = smoother.pose(agent).unwrap();
        assert_eq!([pose.is_at_rest, pose.centre == Vec3::new(3.5, 0.5, 0.0)], [tick >= 8; 2], "{tick}: {pose:?}");
        assert_eq!(smoother.changed().count(), usize::from(tick <= 8));
        sim.step();
    }
}

#[test]
fn a_unit_appears_at_once_beyond_a_link_or_a_teleport_and_keeps_its_facing() {
    let (mut sim, mut smoother) = (build(&Map::from_ascii(".#.\n.#.\n.#.").unwrap(), Moves::Four), Smoother::new());
    sim.edit([Edit::slow_link((0, 2), (2, 0), 3)], Occupied::Refuse).unwrap();
    let agent = sim.spawn(walker((0, 0), (2, 2), 0.5)).unwrap();
    let poses = trail(&mut sim, &mut smoother, agent, (4, 1));
    assert!(poses.iter().all(|pose| [0.0, 2.0].contains(&pose.centre.x)), "{poses:?}");

    let facing = smoother.pose(agent).unwrap().facing;
    sim.teleport(agent, (2, 1), Placement::Exact).unwrap();
    smoother.update(&sim, 1.0);
    let pose = smoother.pose(agent).unwrap();
    assert_eq!((pose.centre, pose.facing, pose.is_at_rest), (Vec3::new(2.0, 1.0, 0.0), facing, true));
    sim.park(agent).unwrap();
    smoother.update(&sim, 1.0);
    assert_eq!((smoother.pose(agent), smoother.poses().count()), (None, 0));
}

#[test]
fn a_rollback_that_plays_the_same_ticks_again_is_not_seen() {
    let [plain, rolled_back] = [false, true].map(|rolls_back| {
        let (mut sim, mut smoother) = (field(64, Moves::Eight), Smoother::new());
        sim.spawn_all((0..150).map(|_| Agent::near((9, 9)).order(Goal::tile((55, 40))))).unwrap();
        let mut poses = Vec::new();
        for _ in 0..40 {
            let snapshot = sim.snapshot();
            sim.step();
            smoother.update(&sim, 0.2);
            if rolls_back {
                sim.restore(&snapshot);
                sim.step();
            }
            smoother.update(&sim, 0.7);
            poses.extend(sim.agent_ids().into_iter().map(|agent| smoother.pose(agent).unwrap()));
        }
        poses
    });
    assert!(plain == rolled_back);
}

fn distance_to_line(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-9);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}

/// Checks all that is promised of one frame.
///
/// Until a step begins, the plain pose guesses at the one before from the agent's speed and the ground's cost. That is
/// wrong by up to a tile if the game `has_meddled` with those.
fn check_frame(sim: &Simulation, smoother: &Smoother, alpha: f32, has_meddled: bool) {
    assert_eq!(smoother.poses().count(), sim.clusters().map(|cluster| cluster.ids().len()).sum());
    for (agent, pose) in smoother.poses() {
        let context = || format!("{agent} on {:?} at tick {} and {alpha}: {pose:?}", sim.position(agent), sim.tick());
        let (anchor, tile) = (pose.centre - overhang(sim, agent), point(sim.position(agent).unwrap()));
        assert_eq!(smoother.pose(agent), Some(pose));
        assert!(pose.facing.abs() <= PI && pose.velocity.is_finite(), "{}", context());
        assert!(!pose.is_at_rest || (anchor, pose.velocity) == (tile, Vec2::ZERO), "{}", context());

        // On the border of two tiles either will do.
        let is_floor = |at: Vec3| sim.terrain(at.round().as_ivec3()).is_ok_and(|terrain| !terrain.is_wall());
        let nudges = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(x, y)| Vec3::new(x, y, 0.0) * 1e-3);
        assert!(nudges.iter().any(|&nudge| is_floor(pose.centre + nudge)), "in a wall: {}", context());

        // The agent is on its way from the plain pose to its tile, by way of the tile that its last step left.
        let plain = sim.pose(agent, alpha).unwrap();
        let left = tile - plain.heading.round().extend(0.0);
        // After a diagonal at full speed a push may turn it back so early that the plain pose looks as if under way.
        let is_clear = sim.moves() == Moves::Four || sim.speed(agent) != Ok(Speed::FULL);
        let has_begun = is_clear && distance_to_line(plain.position, left, tile) < 1e-3 && plain.position != left;
        let gap = match has_begun {
            true if has_meddled => distance_to_line(anchor, plain.position, tile),
            true => anchor.distance(plain.position),
            false => distance_to_line(anchor, plain.position, left).min(distance_to_line(anchor, left, tile)),
        };
        let most = if has_meddled && !has_begun { 2.0 } else { 1.0 };
        assert!(gap <= most || anchor == tile, "{gap} from {plain:?}: {}", context());
    }
}

/// Spawns, removes, moves or redirects an agent, or changes the terrain. Some of that is refused.
fn meddle(dice: &mut Dice, sim: &mut Simulation, classes: &[ClassId]) {
    let (tile, other) = (dice.tile(sim.bounds()), dice.tile(sim.bounds()));
    let agent = dice.pick(&[sim.agent_ids(), vec![AgentId::new(0)]].concat());
    let speed = Speed::from_tiles_per_tick(dice.pick(&[1.0, 1.0, 0.6, 0.2])).unwrap();
    let _ = match dice.within(0..12) {
        0 => sim.despawn(agent),
        1 => sim.teleport(agent, tile, Placement::Nearest).map(drop),
        2 => sim.park(agent).or_else(|_| sim.place(agent, tile, Placement::Nearest).map(drop)),
        3 => sim.edit([Edit::terrain(tile, Terrain::WALL)], Occupied::Evict),
        4 => sim.edit([Edit::slow_link(tile, other, 2)], Occupied::Evict),
        5 => sim.edit([Edit::cost(tile, 9)], Occupied::Evict),
        6 => sim.set_speed(agent, speed),
        7 | 8 => sim.order(agent, Goal::tile(tile)),
        _ => sim.spawn(Agent::near(tile).class(dice.pick(classes)).speed(speed).order(Goal::tile(other))).map(drop),
    };
}

#[test]
fn poses_keep_their_bounds_in_random_games_and_come_to_rest() {
    for_seeds(24, |dice| {
        let (layers, walls) = (dice.within(1..3), dice.within(0..25));
        let mut sim = build(&dice.map((40, 36, layers), walls, 8), dice.moves());
        sim.set_executor(Executor::shuffled(1));
        let classes = [1, 1, 1, 2, 3].map(|size| sim.add_class(Class::new().size(size)).unwrap());
        let goal = Goal::tile(dice.tile(sim.bounds())).within(2);
        for _ in 0..dice.within(1..200) {
            let _ = sim.spawn(Agent::near(dice.tile(sim.bounds())).order(goal.clone()));
        }
        let (mut smoother, mut snapshot, skip_chance) = (Smoother::new(), sim.snapshot(), dice.pick(&[0, 0, 60]));
        smoother.set_turn_rate(classes[0], 0.3).unwrap();
        for _ in 0..200 {
            match dice.within(0..60) {
                0 => sim.restore(&snapshot),
                1..4 => snapshot = sim.snapshot(),
                _ => sim.step(),
            }
            for alpha in [0.0, 0.3, 0.6, 0.95] {
                if dice.percent(25) {
                    meddle(dice, &mut sim, &classes);
                }
                if !dice.percent(skip_chance) {
                    smoother.update(&sim, alpha);
                    check_frame(&sim, &smoother, alpha, true);
                }
            }
        }
        sim.order_all(sim.agent_ids().into_iter().map(|agent| (agent, throng::Order::Stop))).unwrap();
        for _ in 0..200 {
            sim.step();
            smoother.update(&sim, 0.5);
        }
        check_frame(&sim, &smoother, 0.5, false);
        assert!(smoother.is_still() && smoother.changed().count() == 0);
    });
}

#[test]
fn a_crowd_never_jumps_and_a_warm_frame_allocates_nothing() {
    for moves in BOTH_MOVES {
        let (mut sim, mut smoother) = (build(&Dice::new(1).map((96, 96, 1), 10, 8), moves), Smoother::new());
        let ends = [Tile::new(10, 20, 0), Tile::new(85, 70, 0)];
        let agents =
            (0..600).map(|index| Agent::near(ends[index % 2]).order(Goal::tile(ends[1 - index % 2]).within(3)));
        let agents = sim.spawn_all(agents).unwrap();
        smoother.update(&sim, 1.0);
        let (mut centres, mut allocating_frames) = (Vec::new(), 0);
        for frame in 0..1600 {
            if frame % 8 == 0 {
                sim.step();
            }
            allocating_frames += usize::from(measure(|| smoother.update(&sim, (frame % 8) as f32 / 8.0)).1.calls > 0);
            check_frame(&sim, &smoother, (frame % 8) as f32 / 8.0, false);
            let now: Vec<_> = agents.iter().map(|&agent| smoother.pose(agent).unwrap().centre).collect();
            let farthest = now.iter().zip(&centres).map(|(now, &before)| now.distance(before)).fold(0.0, f32::max);
            assert!(farthest < 3.0 / 8.0, "{moves:?}: {farthest} tiles in frame {frame}");
            centres = now;
        }
        // The first re-sorts cut the crowd into more clusters.
        assert!(allocating_frames <= 4, "{allocating_frames}");
    }
}

#[test]
fn a_fighter_faces_its_opponent() {
    let (mut sim, mut smoother) = (field(32, Moves::Eight), Smoother::new());
    let archer = sim.spawn(Agent::at((9, 9)).order(throng::Order::Engage(throng::Attack::within(0).range(8)))).unwrap();
    for (tile, facing) in [((9, 4), -FRAC_PI_2), ((6, 12), 0.75 * PI)] {
        let enemy = sim.spawn(Agent::at(tile).team(throng::Team::new(1))).unwrap();
        for _ in 0..3 {
            sim.step();
            smoother.update(&sim, 0.0);
        }
        assert!(turn(smoother.pose(archer).unwrap().facing, facing).abs() < 0.001);
        sim.despawn(enemy).unwrap();
    }
}

#[test]
fn a_formation_is_drawn_nearly_straight() {
    for_seeds(12, |dice| {
        let (mut sim, speed) = (field(200, dice.moves()), Speed::ratio(1, dice.within(1..5) as u32).unwrap());
        let block = throng::Rect::new((98, 98), (101, 101)).tiles().map(|tile| Agent::at(tile).speed(speed));
        let (members, way) =
            (sim.spawn_all(block).unwrap(), Vec2::from_angle(dice.within(0..628) as f32 / 100.0) * 90.0);
        let order = throng::GroupOrder::new(members.clone(), (100 + way.x as i32, 100 + way.y as i32));
        sim.order_group(order.formation(throng::Formation::Keep)).unwrap();
        let poses = trail(&mut sim, &mut Smoother::new(), members[5], (2, 1));
        let length: f32 = poses.windows(2).map(|pair| pair[0].centre.distance(pair[1].centre)).sum();
        let straight = poses[0].centre.distance(poses[poses.len() - 1].centre);
        let errors =
            poses[20..poses.len() - 20].iter().map(|pose| turn(way.to_angle(), pose.facing).to_degrees().abs());
        assert!(length < 1.015 * straight && errors.fold(0.0, f32::max) < 6.0);
    });
}
