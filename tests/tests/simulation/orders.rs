//! Going, stopping, holding, pausing, waypoints and giving up.

use throng::{Agent, AgentId, Event, EventKinds, Goal, Moves, Order, Status, Swaps, WhenBlocked};

use crate::stage::{BLOCK, BOTH_MOVES, OPEN, Stage, Work, ascii, builder, floor};

fn column(x: i32) -> Goal {
    Goal::tile((x, 0))
}

/// The columns in which an agent has reported arrivals.
fn arrivals(stage: &Stage, of: AgentId) -> Vec<i32> {
    let at = |event: &Event| match *event {
        Event::Arrived { agent, at, .. } if agent == of => Some(at.x),
        _ => None,
    };
    stage.events.iter().filter_map(at).collect()
}

#[test]
fn a_patrol_loops_and_reports_each_waypoint_once() {
    let mut stage = Stage::new(&floor(10, 1), Moves::Four);
    let shared = stage.sim.add_goal(column(6)).unwrap();
    let agent =
        stage.spawn(Agent::at((0, 0)).order(Order::Patrol(vec![column(3).into(), shared.into(), column(1).into()])));
    stage.run(21);
    assert_eq!(arrivals(&stage, agent), [3, 6, 1, 3, 6, 1], "it loses no tick at a waypoint");
    stage.sim.set_goal(shared, column(9)).unwrap();
    stage.run(16);
    assert_eq!(arrivals(&stage, agent)[6..], [3, 9, 1]);
    stage.sim.order(agent, column(5)).unwrap();
    stage.settle(10);
    assert_eq!(arrivals(&stage, agent)[9..], [5]);
    assert_eq!(stage.sim.counters().arrivals, 10);
}

#[test]
fn queued_waypoints_are_visited_in_turn() {
    let mut stage = Stage::new(&floor(10, 1), Moves::Four);
    let agent = stage.spawn(Agent::at((0, 0)));
    let queue = |stage: &mut Stage, x| stage.sim.order(agent, Order::Queue(column(x).into())).unwrap();
    [4, 4, 2].into_iter().for_each(|x| queue(&mut stage, x));
    stage.run(3);
    queue(&mut stage, 9);
    stage.settle(20);
    queue(&mut stage, 7);
    stage.settle(20);
    assert_eq!(arrivals(&stage, agent), [4, 4, 2, 9, 7]);
}

#[test]
fn many_on_one_patrol_all_keep_going_round() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(24, 9), moves);
        let patrol = Order::Patrol(vec![Goal::tile((3, 4)).into(), Goal::tile((20, 4)).into()]);
        let guards: Vec<_> = (0..20).map(|_| stage.spawn(Agent::near((12, 4)).order(patrol.clone()))).collect();
        stage.run(400);
        for guard in guards {
            let stops = arrivals(&stage, guard);
            assert!(stops.len() >= 6 && stops.chunks_exact(2).all(|pair| pair == [3, 20]), "{stops:?}");
        }
    }
}

#[test]
fn a_pause_keeps_the_orders_and_a_stop_forgets_them() {
    for (halt, status, visited) in [
        (Order::Pause, Status::Paused, &[5, 8][..]),
        (Order::Stop, Status::Idle, &[]),
        (Order::Hold, Status::Holding, &[]),
    ] {
        let mut stage = Stage::new(&floor(10, 1), Moves::Four);
        let agent = stage.spawn(Agent::at((0, 0)).order(column(5)));
        stage.sim.order(agent, Order::Queue(column(8).into())).unwrap();
        stage.run(2);
        stage.sim.order(agent, halt).unwrap();
        stage.settle(1);
        assert_eq!((stage.status(agent), stage.at(agent).x), (status, 2));
        stage.sim.order(agent, Order::Resume).unwrap();
        stage.settle(10);
        assert_eq!(arrivals(&stage, agent), visited);
    }
}

#[test]
fn an_order_repeated_in_every_tick_neither_slows_nor_doubles_the_arrival() {
    let mut stage = Stage::new(&floor(10, 1), Moves::Four);
    let agent = stage.spawn(Agent::at((0, 0)));
    for _ in 0..9 {
        stage.sim.order(agent, column(9)).unwrap();
        stage.step();
    }
    assert_eq!(arrivals(&stage, agent), [9]);
}

#[test]
fn the_idle_the_paused_and_the_arrived_make_way_and_only_the_arrived_return() {
    for (orders, returns) in
        [(vec![], false), (vec![column(8).into(), Order::Pause], false), (vec![column(3).into()], true)]
    {
        let mut stage = Stage::new(&ascii("......... ####.####"), Moves::Four);
        let sitter = stage.spawn(Agent::at((3, 0)));
        stage.sim.order_all(orders.into_iter().map(|order| (sitter, order))).unwrap();
        stage.run(2);
        let (status, walker) = (stage.status(sitter), stage.spawn(Agent::at((0, 0)).order(column(8))));
        stage.finish(&[walker], 30);
        assert_eq!((stage.status(sitter), stage.at(sitter).x == 3), (status, returns));
        assert_eq!(arrivals(&stage, sitter).len(), usize::from(returns));
    }
}

#[test]
fn a_holder_or_a_mark_blocks_until_it_is_gone() {
    for is_mark in [false, true] {
        let mut stage = Stage::new(&ascii("......... ######.##"), Moves::Eight);
        let holder = (!is_mark).then(|| stage.spawn(Agent::at((5, 0)).order(Order::Hold)));
        stage.edit((5, 0), Work::Mark(is_mark));
        let agent = stage.spawn(Agent::at((0, 0)).order(column(8)));
        stage.step();
        assert_eq!(stage.status(agent), Status::Moving, "it is still getting somewhere");
        stage.settle(40);
        assert_eq!(stage.status(agent), Status::Blocked);
        assert_eq!((stage.at(agent).x, stage.count(agent, EventKinds::BLOCKED)), (4, 1));
        stage.edit((5, 0), Work::Mark(false));
        stage.sim.order_all(holder.map(|holder| (holder, Order::Stop))).unwrap();
        stage.finish(&[agent], 20);
        assert_eq!(stage.count(agent, EventKinds::RESUMED), 1);
    }
}

#[test]
fn one_who_gives_up_waits_for_another_goal() {
    for is_edited in [false, true] {
        let map = ascii("......... ######.##");
        let mut stage =
            Stage::with(&map, Swaps::Never, builder(&map).when_blocked(WhenBlocked::GiveUp { after_ticks: 30 }));
        let (holder, goal) =
            (stage.spawn(Agent::at((5, 0)).order(Order::Hold)), stage.sim.add_goal(column(8)).unwrap());
        let agent = stage.spawn(Agent::at((0, 0)).order(goal));
        let waited = stage.until(60, |stage| {
            let has_given_up = stage.count(agent, EventKinds::GAVE_UP) > 0;
            assert!(has_given_up || !stage.sim.is_at_rest(), "it has yet to give up");
            has_given_up
        });
        assert_eq!(waited, 4 + 30);
        stage.sim.order(holder, Order::Stop).unwrap();
        stage.settle(1);
        assert_eq!((stage.status(agent), stage.at(agent).x), (Status::Blocked, 4));
        if is_edited { stage.sim.set_goal(goal, column(7)) } else { stage.sim.order(agent, goal) }.unwrap();
        stage.finish(&[agent], 20);
        assert_eq!(stage.count(agent, EventKinds::GAVE_UP), 1);
    }
}

#[test]
fn swaps_decide_whether_two_pass_in_a_bare_corridor() {
    let outcome = |swaps| {
        let map = floor(8, 1);
        let mut stage = Stage::with(&map, swaps, builder(&map));
        let agents = [(0, 7), (7, 0)].map(|(from, to)| stage.spawn(Agent::at((from, 0)).order(column(to))));
        let ticks = stage.settle(100);
        (agents.map(|agent| stage.status(agent)), ticks)
    };
    let [never, in_deadlock, always] = [Swaps::Never, Swaps::InDeadlock, Swaps::Always].map(outcome);
    assert!(never.0.contains(&Status::Blocked));
    assert_eq!([in_deadlock.0, always.0], [[Status::Arrived; 2]; 2]);
    assert!(always.1 <= 9 && always.1 < in_deadlock.1);
}

#[test]
fn a_waypoint_for_one_who_has_arrived_waits_for_an_edited_goal_and_for_a_pause() {
    for is_paused in [false, true] {
        let mut stage = Stage::new(&floor(10, 1), Moves::Four);
        let goal = stage.sim.add_goal(column(2)).unwrap();
        let agent = stage.spawn(Agent::at((0, 0)).order(goal));
        stage.finish(&[agent], 10);
        stage.sim.order_all(is_paused.then_some((agent, Order::Pause))).unwrap();
        stage.sim.set_goal(goal, column(9)).unwrap();
        stage.sim.order(agent, Order::Queue(column(5).into())).unwrap();
        stage.run(3);
        assert_eq!(stage.at(agent).x, if is_paused { 2 } else { 5 });
        stage.sim.order(agent, Order::Resume).unwrap();
        stage.settle(20);
        assert_eq!(arrivals(&stage, agent), [2, 9, 5]);
    }
}

#[test]
fn one_who_is_blocked_and_approaches_reports_a_way_that_closes_and_opens() {
    let mut stage = Stage::new(&floor(30, 1), Moves::Four);
    let holder = stage.spawn(Agent::at((20, 0)).order(Order::Hold));
    let agent = stage.spawn(Agent::at((0, 0)).order(column(29).approach()));
    stage.settle(60);
    stage.sim.order(holder, Order::Stop).unwrap();
    for (work, status) in [(BLOCK, Status::Unreachable), (OPEN, Status::Moving)] {
        stage.edit((25, 0), work);
        stage.step();
        assert_eq!(stage.status(agent), status);
    }
    let kinds = [EventKinds::BLOCKED, EventKinds::UNREACHABLE, EventKinds::RESUMED];
    assert_eq!(kinds.map(|kind| stage.count(agent, kind)), [1; 3]);
}

#[test]
fn a_waypoint_after_an_edit_that_keeps_an_agents_tile_repeats_no_arrival() {
    let mut stage = Stage::new(&floor(10, 1), Moves::Four);
    let goal = stage.sim.add_goal(column(2)).unwrap();
    let agent = stage.spawn(Agent::at((0, 0)).order(goal));
    stage.finish(&[agent], 10);
    stage.sim.set_goal(goal, column(3).within(1)).unwrap();
    stage.sim.order(agent, Order::Queue(column(9).into())).unwrap();
    stage.settle(20);
    assert_eq!(arrivals(&stage, agent), [2, 9]);
}
