//! Crowds that share a goal.

use throng::{Agent, AgentId, Goal, Rect, Tile};

use crate::stage::{BLOCK, BOTH_MOVES, Stage, floor, sized};

/// No agent may be further from `goal` than a perfectly packed crowd's rim, and a half.
#[track_caller]
fn assert_compact(stage: &Stage, crowd: &[AgentId], goal: Rect) {
    let gap = |at: Tile| {
        let (low, high) = (goal.low(), goal.high());
        (at.x - at.x.clamp(low.x, high.x)).abs() + (at.y - at.y.clamp(low.y, high.y)).abs()
    };
    let mut gaps: Vec<_> = stage.sim.bounds().tiles().map(gap).collect();
    gaps.sort_unstable();
    let (packed, worst) = (gaps[crowd.len() - 1], stage.tiles(crowd).into_iter().map(gap).max().unwrap());
    assert!(worst <= packed * 3 / 2 + packed.min(1), "the rim is at {worst}, not {packed}\n{}", stage.picture());
}

#[test]
fn a_crowd_settles_compactly_and_stands_still() {
    let tile = |x, y| Rect::new((x, y), (x, y));
    let goals = [tile(32, 20), tile(49, 0), Rect::new((30, 18), (34, 22)), Rect::new((28, 10), (42, 24))];
    for (moves, goal) in BOTH_MOVES.into_iter().flat_map(|moves| goals.map(|goal| (moves, goal))) {
        let mut stage = Stage::new(&floor(50, 40), moves);
        let crowd = stage.fill(Rect::new((0, 10), (9, 29)), |agent| agent.order(Goal::rect(goal)));
        stage.finish(&crowd, 300);
        assert_compact(&stage, &crowd, goal);
    }
}

#[test]
fn a_late_comer_joins_the_rim_and_disturbs_nobody() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(40, 30), moves);
        let goal = Goal::tile((25, 15));
        let mut crowd = stage.fill(Rect::new((0, 10), (5, 19)), |agent| agent.order(goal.clone()));
        stage.finish(&crowd, 200);
        let before = stage.tiles(&crowd);
        let late = stage.spawn(Agent::at((0, 0)).order(goal));
        stage.finish(&[late], 80);
        assert_eq!(stage.tiles(&crowd), before);
        crowd.push(late);
        assert_compact(&stage, &crowd, Rect::new((25, 15), (25, 15)));
    }
}

#[test]
fn a_crowd_fills_a_room_and_the_rest_settle_outside() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(30, 6), moves);
        (0..6).filter(|&y| y != 2).for_each(|y| stage.edit((24, y), BLOCK));
        let crowd = stage.fill(Rect::new((0, 0), (7, 5)), |agent| agent.order(Goal::tile((27, 3))));
        stage.finish(&crowd, 400);
        assert!(stage.tiles(&crowd).iter().filter(|at| at.x > 24).count() >= 24, "{}", stage.picture());
    }
}

#[test]
fn a_settled_crowd_lets_a_walker_through_and_comes_to_rest_again() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(30, 5), moves);
        let mut all = stage.fill(Rect::new((0, 0), (7, 4)), |agent| agent.order(Goal::tile((15, 2))));
        stage.finish(&all, 200);
        all.push(stage.spawn(Agent::at((0, 2)).order(Goal::tile((29, 2)))));
        stage.finish(&all, 200);
    }
}

#[test]
fn bodies_of_several_sizes_settle_around_one_goal() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(50, 30), moves);
        let spawn = |size| stage.spawn_as(&sized(size), Agent::near((6, 15)).order(Goal::tile((35, 15))));
        let crowd = [3, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1].map(spawn);
        stage.finish(&crowd, 400);
        assert!(stage.tiles(&crowd).into_iter().all(|at| Rect::new((25, 5), (44, 24)).contains(at)));
    }
}

#[test]
fn agents_whose_own_goals_are_one_tile_come_to_rest() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(12, 12), moves);
        let spawn = |x| {
            let goal = stage.sim.add_goal(Goal::tile((6, 6))).unwrap();
            stage.spawn(Agent::at((x, 0)).order(goal))
        };
        let rivals = [0, 4, 8, 11].map(spawn);
        stage.finish(&rivals, 150);
    }
}
