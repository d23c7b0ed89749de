//! The kinds of goal, and goals that change.

use throng::{Agent, Command, Error, Event, EventKinds, Goal, Moves, Order, Placement, Rect, Rules, Simulation};
use throng::{Snapshot, Status, Swaps, Tile, WhenBlocked};
use throng_tests::referee::Profile;

use crate::stage::{BLOCK, BOTH_MOVES, Stage, ascii, builder, floor, sized};

fn distance(a: Tile, b: Tile) -> f64 {
    f64::from(a.x - b.x).hypot(f64::from(a.y - b.y))
}

#[test]
fn a_walk_ends_on_the_tile_of_the_goal_that_is_nearest_by_walking() {
    let map = ascii("..#...... ..#...... ..#...... .........");
    let cases = [
        (Goal::set([(3, 0), (4, 3)]), (4, 3)),
        (Goal::rect(Rect::new((3, 0), (8, 1))), (3, 1)),
        (Goal::tile((8, 3)).within(3), (5, 3)),
        (Goal::tile((3, 0)).within(2), (1, 0)),
    ];
    for (goal, end) in cases {
        let mut stage = Stage::new(&map, Moves::Four);
        let agent = stage.spawn(Agent::at((0, 0)).order(goal));
        stage.finish(&[agent], 20);
        let at = stage.at(agent);
        assert!(at == end.into() || (end, at) == ((5, 3), (5, 2).into()), "it ends on {at}");
    }
}

#[test]
fn a_walk_in_the_open_is_straight() {
    for moves in BOTH_MOVES {
        for (dx, dy) in [(60, 0), (60, 20), (25, 60), (50, 50)] {
            let mut stage = Stage::new(&floor(64, 64), moves);
            let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((dx, dy))));
            let tiles = stage.walk(agent, 110);
            assert_eq!(tiles.len() as i32, if moves == Moves::Four { dx + dy } else { dx.max(dy) });
            let astray = |tile: &Tile| f64::from((tile.x * dy - tile.y * dx).abs()) / f64::from(dx).hypot(dy.into());
            assert!(tiles.iter().all(|tile| astray(tile) <= 3.0), "{tiles:?}");
        }
    }
}

#[test]
fn editing_a_shared_goal_redirects_even_those_who_have_arrived() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(80, 20), moves);
        let goal = stage.sim.add_goal(Goal::tile((20, 10))).unwrap();
        let agents = stage.fill(Rect::new((0, 0), (4, 3)), |agent| agent.order(goal));
        for x in [20, 70, 5] {
            stage.sim.set_goal(goal, Goal::tile((x, 10))).unwrap();
            stage.events.clear();
            stage.finish(&agents, 150);
            assert!(stage.tiles(&agents).into_iter().all(|at| distance(at, (x, 10).into()) < 5.0));
        }
        stage.sim.remove_goal(goal).unwrap();
        assert_eq!(stage.sim.order(agents[0], goal), Err(Error::UnknownGoal(goal)));
        assert_eq!(stage.sim.goal(agents[0]), Ok(Some(&Goal::tile((5, 10)))));
    }
}

#[test]
fn a_crowd_that_is_redirected_at_any_moment_reports_each_arrival_once() {
    for (moves, ticks) in BOTH_MOVES.into_iter().flat_map(|moves| (8..40).step_by(2).map(move |ticks| (moves, ticks))) {
        let mut stage = Stage::new(&floor(60, 20), moves);
        let goal = stage.sim.add_goal(Goal::tile((15, 10))).unwrap();
        let agents = stage.fill(Rect::new((0, 0), (7, 7)), |agent| agent.order(goal));
        stage.run(ticks);
        stage.sim.set_goal(goal, Goal::tile((50, 10))).unwrap();
        stage.events.clear();
        stage.finish(&agents, 200);
    }
}

#[test]
fn one_who_had_arrived_reports_an_edited_goal_whatever_came_between() {
    for (interlude, wait_ticks) in (0..3).flat_map(|interlude| [(interlude, 0), (interlude, 2)]) {
        let mut stage = Stage::new(&floor(20, 3), Moves::Four);
        let goal = stage.sim.add_goal(Goal::tile((3, 1))).unwrap();
        let agent = stage.spawn(Agent::at((0, 1)).order(goal));
        stage.finish(&[agent], 10);
        let order = |order| Command::Order(vec![(agent, order)]);
        let [before, after] = match interlude {
            0 => [Command::Park(agent), Command::Place(agent, (0, 0).into(), Placement::Exact)],
            1 => [order(Order::Pause), order(Order::Resume)],
            _ => [Command::Teleport(agent, (9, 0).into(), Placement::Exact), order(Order::Resume)],
        };
        stage.apply(before).unwrap();
        stage.sim.set_goal(goal, Goal::tile((19, 1))).unwrap();
        stage.run(wait_ticks);
        stage.apply(after).unwrap();
        stage.events.clear();
        stage.finish(&[agent], 30);
    }
}

#[test]
fn one_who_gave_up_arrives_at_a_goal_that_comes_to_it() {
    for is_parked in [false, true] {
        let map = floor(9, 1);
        let builder = builder(&map).when_blocked(WhenBlocked::GiveUp { after_ticks: 20 });
        let mut stage = Stage::with(&map, Swaps::Never, builder);
        let goal = stage.sim.add_goal(Goal::tile((8, 0))).unwrap();
        stage.spawn(Agent::at((5, 0)).order(Order::Hold));
        let agent = stage.spawn(Agent::at((0, 0)).order(goal));
        stage.until(60, |stage| stage.count(agent, EventKinds::GAVE_UP) > 0);
        stage.sim.set_goal(goal, Goal::tile((4, 0))).unwrap();
        if is_parked {
            stage.apply(Command::Park(agent)).unwrap();
            stage.step();
            stage.apply(Command::Place(agent, (0, 0).into(), Placement::Exact)).unwrap();
        }
        stage.finish(&[agent], 10);
    }
}

#[test]
fn a_route_to_a_goal_that_was_just_edited_reads_the_same_after_a_load() {
    let mut stage = Stage::new(&floor(20, 3), Moves::Four);
    let goal = stage.sim.add_goal(Goal::tile((19, 1))).unwrap();
    let agent = stage.spawn(Agent::at((0, 1)).order(goal));
    stage.step();
    stage.sim.set_goal(goal, Goal::tile((9, 1))).unwrap();
    let loaded = Simulation::from_snapshot(Snapshot::from_bytes(&stage.sim.snapshot().to_bytes()).unwrap());
    for tile in loaded.bounds().tiles() {
        assert!(stage.sim.route_steps(agent, tile).unwrap().eq(loaded.route_steps(agent, tile).unwrap()), "{tile}");
    }
}

#[test]
fn a_goal_that_moves_in_every_tick_is_followed_closely() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(200, 40), moves);
        let goal = stage.sim.add_goal(Goal::tile((10, 20))).unwrap();
        let agent = stage.spawn(Agent::at((5, 20)).order(goal));
        for x in 10..200 {
            stage.sim.set_goal(goal, Goal::tile((x, 20))).unwrap();
            stage.step();
            assert!(x - stage.at(agent).x <= 8, "it lags at {}, behind {x}", stage.at(agent));
        }
        stage.walk(agent, 10);
        assert_eq!(stage.at(agent), (199, 20).into());
    }
}

#[test]
fn a_pack_follows_its_leader_and_stays_where_it_left() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(120, 30), moves);
        (0..25).for_each(|y| stage.edit((60, y), BLOCK));
        let leader = stage.spawn_as(&Profile { speed: 0.5, ..sized(1) }, Agent::at((8, 4)).order(Goal::tile((110, 8))));
        let pack = stage.fill(Rect::new((0, 0), (3, 2)), |agent| agent.order(Goal::agent(leader)));
        let spread =
            |stage: &Stage, around| stage.tiles(&pack).into_iter().map(|at| distance(at, around)).fold(0.0, f64::max);
        stage.until(450, |stage| {
            assert!(spread(stage, stage.at(leader)) < 16.0, "{}", stage.picture());
            stage.sim.is_at_rest()
        });
        assert_eq!(stage.at(leader), (110, 8).into());
        stage.apply(Command::Despawn(vec![leader])).unwrap();
        stage.settle(20);
        assert!(spread(&stage, (110, 8).into()) < 5.0 && pack.iter().all(|&it| stage.status(it) == Status::Arrived));
    }
}

#[test]
fn a_large_follower_stops_beside_its_leader() {
    for (from, end) in [((0, 9), (7, 9)), ((17, 9), (12, 9))] {
        let mut stage = Stage::new(&floor(20, 20), Moves::Four);
        let leader = stage.spawn_as(&sized(2), Agent::at((10, 9)));
        let follower = stage.spawn_as(&sized(3), Agent::at(from).order(Goal::agent(leader)));
        stage.finish(&[follower], 20);
        assert_eq!(stage.tiles(&[leader, follower]), [(10, 9).into(), end.into()]);
    }
}

#[test]
fn prey_flees_beyond_the_range_whenever_the_hunter_comes_near() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(70, 70), moves);
        let hunter = stage.spawn_as(&Profile { speed: 0.5, ..sized(1) }, Agent::at((30, 35)));
        let prey = stage.fill(Rect::new((32, 34), (34, 36)), |agent| agent.order(Goal::agent(hunter).flee(8)));
        let gaps =
            |stage: &Stage| stage.tiles(&prey).into_iter().map(|at| distance(at, stage.at(hunter))).collect::<Vec<_>>();
        stage.finish(&prey, 30);
        assert!(gaps(&stage).iter().all(|gap| (8.5..13.0).contains(gap)), "{}", stage.picture());
        stage.sim.order(hunter, Goal::tile((50, 35))).unwrap();
        stage.until(100, |stage| {
            assert!(gaps(stage).iter().all(|&gap| gap > 5.0), "{}", stage.picture());
            stage.sim.is_at_rest()
        });
        assert!(gaps(&stage).iter().all(|&gap| gap >= 8.5), "{}", stage.picture());
    }
}

#[test]
fn an_agent_that_starts_on_its_goal_arrives_without_a_step() {
    let mut stage = Stage::new(&floor(1, 1), Moves::Eight);
    let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((0, 0))));
    stage.step();
    assert_eq!(stage.count(agent, EventKinds::ARRIVED), 1);
    stage.finish(&[agent], 2);
}

#[test]
fn an_arrival_says_whether_the_agent_is_in_range_or_has_settled_nearby() {
    for (rules, range) in [Rules::V1, Rules::LATEST].into_iter().flat_map(|rules| [(rules, 0), (rules, 1)]) {
        let (map, goal) = (floor(30, 11), Tile::new(20, 5, 0));
        let mut stage = Stage::with(&map, Swaps::Never, builder(&map).rules(rules));
        let agents = stage.fill(Rect::new((0, 3), (4, 7)), |agent| agent.order(Goal::tile(goal).within(range)));
        stage.finish(&agents, 150);
        let mut told = [false; 2];
        for event in &stage.events {
            let &Event::Arrived { at, in_range, .. } = event else { continue };
            assert_eq!(in_range, distance(at, goal) < f64::from(range) + 0.5, "{event} under {rules}");
            assert_eq!(event.to_string().contains("settled"), !in_range);
            told[usize::from(in_range)] = true;
        }
        assert_eq!(told, [true; 2]);
    }
}

#[test]
fn a_horde_within_32_tiles_steers_on_where_its_prey_was_at_most_two_ticks_ago() {
    let map = floor(400, 200);
    let mut sim = crate::stage::builder(&map).moves(throng::Moves::Four).build().unwrap();
    let flyer = sim.add_class(throng::Class::new().non_colliding()).unwrap();
    let prey = sim.spawn(Agent::at((150, 102)).class(flyer).order(Goal::tile((360, 160)))).unwrap();
    // It never catches up, so no route bends round those who have arrived.
    let horde = sim.spawn_all(vec![Agent::near((100, 100)).order(Goal::agent(prey)); 3000]).unwrap();
    let mut trail = Vec::new();
    for _ in 0..200 {
        sim.step();
        trail.push(sim.position(prey).unwrap());
        let [.., older, old, now] = trail[..] else { continue };
        assert!(old != now, "the prey stood still");
        let around = Rect::new(now.offset(-32, -32), now.offset(32, 32));
        let misled = |seen: Tile| {
            let gap = |at: Tile| (at.x.abs_diff(seen.x).saturating_sub(1), at.y.abs_diff(seen.y).saturating_sub(1));
            let is_nearer = |from, to| gap(to) != gap(from) && gap(to).0 <= gap(from).0 && gap(to).1 <= gap(from).1;
            let steps = |from| (from, sim.route_steps(horde[2999], from).unwrap().collect::<Vec<_>>());
            let outside = around.tiles().filter(|&tile| distance(tile, seen) > 3.0);
            outside.map(steps).find(|(from, steps)| steps.is_empty() || !steps.iter().all(|&to| is_nearer(*from, to)))
        };
        let misleadings = [now, old, older].map(misled);
        assert!(
            misleadings.contains(&None),
            "in tick {} the prey went from {old} to {now}: {misleadings:?}",
            sim.tick()
        );
    }
}

#[test]
fn a_lone_walker_in_a_large_world_turns_as_soon_as_its_goal_is_edited() {
    for (moves, x) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, 140), (moves, 2)]) {
        let mut stage = Stage::new(&floor(512, 512), moves);
        let goal = stage.sim.add_goal(Goal::tile((500, 16))).unwrap();
        let agent = stage.spawn(Agent::at((100, 16)).order(goal));
        stage.until(60, |stage| stage.at(agent).x == 130);
        stage.sim.set_goal(goal, Goal::tile((x, 16))).unwrap();
        let furthest = stage.walk(agent, 250).into_iter().map(|tile| tile.x).max().unwrap();
        assert!(furthest <= x.max(132), "it went on to {furthest}, bound for {x} with {moves:?} moves");
    }
}

#[test]
fn followers_go_to_where_their_leader_last_stood() {
    for leave in [Command::Park, |leader| Command::Despawn(vec![leader])] {
        let mut stage = Stage::new(&floor(40, 3), Moves::Four);
        let leader = stage.spawn(Agent::at((9, 1)));
        let follower = stage.spawn(Agent::at((0, 1)).order(Goal::agent(leader)));
        stage.step();
        stage.apply(Command::Teleport(leader, (30, 1).into(), Placement::Exact)).unwrap();
        stage.apply(leave(leader)).unwrap();
        stage.finish(&[follower], 40);
        assert_eq!(stage.at(follower).x, 29);
    }
}
