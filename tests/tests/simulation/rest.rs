//! Queues stand, idle agents end where they stood, bodies keep gaps open, and a plan survives what a game does to it.

use throng::{Agent, Edit, Goal, GroupSpeed, Moves, Occupied, Order, Rect, Simulation, Snapshot, Status, Tile};

use crate::stage::{BLOCK, BOTH_MOVES, Stage, ascii, builder, floor, sized};

/// A room at the mouth of a corridor of this length, which is a dead end or opens into another room.
fn corridor(length: usize, far_room: &str) -> throng::Map {
    let [wall, way] = ["#", "."].map(|tile| format!(".....{}{far_room}", tile.repeat(length)));
    ascii(&format!("{wall} {way} {wall}"))
}

#[test]
fn a_queue_that_is_arbitrated_in_blocks_mostly_stands() {
    for moves in BOTH_MOVES {
        let mut sim = builder(&floor(120, 80)).moves(moves).build().unwrap();
        let wall = Rect::new((70, 0), (70, 79)).tiles().filter(|tile| tile.y != 40);
        sim.edit(wall.map(Edit::block), Occupied::Refuse).unwrap();
        let goal = Goal::rect(Rect::new((100, 0), (119, 79)));
        let queue = Rect::new((5, 5), (55, 74)).tiles().map(|tile| Agent::at(tile).order(goal.clone()));
        let count = sim.spawn_all(queue).unwrap().len() as u64;
        (0..300).for_each(|_| sim.step());
        let before = sim.counters();
        (0..100).for_each(|_| sim.step());
        let (steps, arrivals) = (sim.counters().moves - before.moves, sim.counters().arrivals - before.arrivals);
        assert!(steps < 100 * count / 5, "{moves:?}: {steps} steps");
        assert!(arrivals >= 80, "{moves:?}: the door let {arrivals} through");
        assert!(sim.clusters().flat_map(|it| it.statuses()).all(|&status| status != Status::Blocked));
    }
}

#[test]
fn an_idle_agent_that_was_driven_down_a_corridor_walks_back() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&corridor(40, "....."), moves);
        let idler = stage.spawn(Agent::at((8, 1)));
        let walker = stage.spawn(Agent::at((0, 1)).order(Goal::tile((49, 0))));
        stage.finish(&[walker], 200);
        assert_eq!((stage.at(idler), stage.status(idler)), ((8, 1).into(), Status::Idle));
    }
}

#[test]
fn bodies_that_do_not_fit_a_gap_leave_it_open() {
    for (moves, is_group) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, false), (moves, true)]) {
        let mut stage = Stage::new(&floor(50, 40), moves);
        (0..40).filter(|y| !(20..22).contains(y)).for_each(|y| stage.edit((25, y), BLOCK));
        let count = if is_group { 5 } else { 1 };
        let bodies: Vec<_> = (0..count).map(|_| stage.spawn_as(&sized(3), Agent::near((5, 20)))).collect();
        if is_group {
            stage.sim.move_group(bodies.clone(), (45, 20), GroupSpeed::Own).unwrap();
        } else {
            stage.sim.order(bodies[0], Goal::tile((45, 20)).approach()).unwrap();
        }
        stage.settle(200);
        let before_gap = Rect::new((23, 20), (24, 21));
        for body in bodies.iter().map(|&body| stage.sim.body(body).unwrap()) {
            assert!(body.high().x >= 18 && !body.tiles().any(|tile| before_gap.contains(tile)), "{}", stage.picture());
        }
    }
}

/// Three stand in a dead end in the wrong order, which takes a joint plan.
fn reversal() -> (Stage, Vec<throng::AgentId>) {
    let mut stage = Stage::new(&corridor(3, ""), Moves::Four);
    let agents = (5..8).map(|x| stage.spawn(Agent::at((x, 1)).order(Goal::tile((12 - x, 1))))).collect();
    (stage, agents)
}

#[test]
fn a_game_saved_in_the_midst_of_a_plan_goes_on_alike() {
    for tick in 0..30 {
        let (mut stage, _) = reversal();
        stage.run(tick);
        let snapshot = Snapshot::from_bytes(&stage.sim.snapshot().to_bytes()).unwrap();
        let mut loaded = Simulation::from_ascii(".").unwrap();
        loaded.restore(&snapshot);
        for _ in 0..40 {
            stage.step();
            loaded.step();
            assert_eq!(loaded.state_hash(), stage.sim.state_hash(), "saved after tick {tick}");
        }
    }
}

#[test]
fn a_plan_gives_way_to_any_order_or_edit() {
    for (tick, meddling) in (0..30).flat_map(|tick| (0..3).map(move |meddling| (tick, meddling))) {
        let (mut stage, agents) = reversal();
        stage.run(tick);
        match meddling {
            0 => {
                let post = stage.at(agents[0]);
                stage.sim.order(agents[0], Order::Hold).unwrap();
                stage.run(12);
                assert_eq!(stage.at(agents[0]), post);
                stage.sim.order(agents[0], Goal::tile((7, 1))).unwrap();
            }
            1 => stage.edit((4, 0), BLOCK),
            _ => drop(stage.spawn(Agent::near((4, 1)))),
        }
        stage.settle(200);
        assert_eq!(stage.tiles(&agents), [7, 6, 5].map(|x| Tile::new(x, 1, 0)), "tick {tick}, {meddling}");
    }
}

#[test]
fn an_edit_in_a_long_corridor_is_noticed() {
    let mut stage = Stage::new(&corridor(300, "....."), Moves::Four);
    let pair = [20, 21].map(|x| stage.spawn(Agent::at((x, 1)).order(Goal::tile((250 - 2 * x, 1)))));
    stage.settle(900);
    // It is now a dead end, so they have to change places at its mouth.
    stage.edit((211, 1), BLOCK);
    let goals = [stage.at(pair[1]), stage.at(pair[0])];
    stage.sim.order_all(pair.into_iter().zip(goals.map(Goal::tile))).unwrap();
    stage.settle(900);
    assert_eq!(stage.tiles(&pair), goals);
}
