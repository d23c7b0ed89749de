//! Layers, stairs and one-way links.

use throng::{Agent, Goal, Map, Moves, Rect, Status, Tile};

use crate::stage::{BOTH_MOVES, Stage, Work, ascii, floor, sized};

#[test]
fn two_crowds_cross_by_one_stair() {
    for (moves, cost) in BOTH_MOVES.into_iter().flat_map(|moves| [(moves, 1), (moves, 3)]) {
        for stair in [(7, 7), (0, 0)] {
            let mut stage = Stage::new(&Map::new(15, 15, 2).unwrap(), moves);
            stage.stairs((stair.0, stair.1, 0), (stair.0, stair.1, 1), cost);
            let mut crowd = |z| {
                let goal = Goal::rect(Rect::new((9, 9, 1 - z), (14, 14, 1 - z)));
                stage.fill(Rect::new((1, 1, z), (5, 5, z)), |agent| agent.order(goal.clone()))
            };
            let crowds = [crowd(0), crowd(1)];
            stage.finish(&crowds.concat(), 250 + 100 * u64::from(cost));
            for (crowd, z) in crowds.iter().zip([1, 0]) {
                assert!(stage.tiles(crowd).iter().all(|at| at.z == z));
            }
        }
    }
}

#[test]
fn two_agents_pass_at_a_stair_between_dead_ends() {
    let layer = "...##\n.....\n...##";
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&Map::from_layers([layer; 2]).unwrap(), moves);
        stage.stairs((4, 1, 0), (4, 1, 1), 1);
        let agents = [0, 1].map(|z| stage.spawn(Agent::at((0, 1, z)).order(Goal::tile((0, 1, 1 - z)))));
        stage.finish(&agents, 60);
    }
}

#[test]
fn an_agent_holds_the_far_end_for_as_long_as_a_link_takes() {
    let mut stage = Stage::new(&ascii("..#.."), Moves::Four);
    stage.edit((1, 0), Work::Link((3, 0).into(), Some(4)));
    let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((4, 0))));
    let columns = [(); 6].map(|()| {
        stage.step();
        stage.at(agent).x
    });
    assert_eq!(columns, [1, 3, 3, 3, 3, 4]);
    stage.sim.order(agent, Goal::tile((0, 0))).unwrap();
    stage.step();
    assert_eq!(stage.status(agent), Status::Unreachable, "the link leads one way");
}

#[test]
fn a_link_is_taken_only_if_it_is_quicker_and_still_there() {
    for (cost, is_removed, steps) in [(5, false, 3), (30, false, 19), (5, true, 19)] {
        let mut stage = Stage::new(&floor(20, 1), Moves::Four);
        stage.edit((1, 0), Work::Link((18, 0).into(), Some(cost)));
        let agent = stage.spawn(Agent::at((0, 0)).order(Goal::tile((19, 0))));
        stage.step();
        if is_removed {
            stage.edit((1, 0), Work::Link((18, 0).into(), None));
        }
        assert_eq!(1 + stage.walk(agent, 40).len(), steps);
    }
}

#[test]
fn nobody_is_pushed_down_a_link_without_a_way_back() {
    let mut stage = Stage::new(&ascii("......#. ###.####"), Moves::Four);
    stage.edit((2, 0), Work::Link((7, 0).into(), Some(1)));
    let idler = stage.spawn(Agent::at((2, 0)));
    let walker = stage.spawn(Agent::at((0, 0)).order(Goal::tile((5, 0))));
    stage.finish(&[walker], 30);
    assert_ne!(stage.at(idler), Tile::new(7, 0, 0));
}

#[test]
fn large_bodies_take_stairs_both_ways_through_idlers() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&Map::new(14, 14, 2).unwrap(), moves);
        stage.stairs((6, 6, 0), (6, 6, 1), 2);
        stage.fill(Rect::new((5, 5, 1), (8, 8, 1)), |agent| agent);
        let errand = |z| Agent::at((0, 0, z)).order(Goal::tile((11, 11, 1 - z)));
        let agents = [0, 1].map(|z| stage.spawn_as(&sized(2 + z), errand(z)));
        stage.finish(&agents, 150);
    }
}
