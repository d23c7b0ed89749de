//! Bodies larger than a tile.

use throng::{Agent, AgentId, Goal, Order, Rect, Status, Tile};

use crate::stage::{BOTH_MOVES, Stage, ascii, floor, sized};

/// A size, a start and a goal.
type Errand = (i32, (i32, i32), (i32, i32));

/// Each must end on its goal.
#[track_caller]
fn errands(stage: &mut Stage, errands: &[Errand], ticks: u64) {
    let spawn = |&(size, from, to): &Errand| stage.spawn_as(&sized(size), Agent::at(from).order(Goal::tile(to)));
    let agents: Vec<AgentId> = errands.iter().map(spawn).collect();
    stage.finish(&agents, ticks);
    assert!(stage.tiles(&agents).into_iter().eq(errands.iter().map(|errand| Tile::from(errand.2))));
}

#[test]
fn a_body_takes_the_nearest_gap_that_it_fits() {
    let column = "#.#..#...#....";
    let map = ascii(&column.chars().map(|tile| format!(".....{tile}..... ")).collect::<String>());
    for (size, row) in [(1, 1), (2, 3), (3, 6), (4, 10)] {
        let mut stage = Stage::new(&map, throng::Moves::Eight);
        let agent = stage.spawn_as(&sized(size), Agent::at((0, 0)).order(Goal::tile((7, 0))));
        assert_eq!(stage.sim.body(agent), Ok(Rect::new((0, 0), (size - 1, size - 1))));
        assert!(stage.walk(agent, 60).contains(&(5, row).into()));
    }
}

#[test]
fn a_body_covers_all_its_tiles() {
    let mut stage = Stage::new(&floor(6, 6), throng::Moves::Four);
    let agent = stage.spawn_as(&sized(3), Agent::at((1, 1)).order(Goal::tile((4, 4))));
    assert_eq!(stage.sim.agent_at((3, 3)), Ok(Some(agent)));
    assert_eq!(
        stage.sim.spawn(Agent::at((3, 2))).unwrap_err().to_string(),
        format!("tile (3, 2) is occupied by {agent}")
    );
    stage.step();
    assert_eq!(stage.status(agent), Status::Unreachable, "it would stick out of the world");
}

#[test]
fn any_two_bodies_pass_head_on() {
    for (moves, sizes) in
        BOTH_MOVES.into_iter().flat_map(|moves| Rect::new((1, 1), (4, 4)).tiles().map(move |it| (moves, it)))
    {
        errands(&mut Stage::new(&floor(26, 14), moves), &[(sizes.x, (0, 5), (22, 5)), (sizes.y, (22, 5), (0, 5))], 60);
    }
}

#[test]
fn any_two_bodies_pass_in_a_corridor_just_wide_enough() {
    for moves in BOTH_MOVES {
        for Tile { x: a, y: b, .. } in Rect::new((1, 1), (4, 4)).tiles() {
            let (mut stage, middle) = (Stage::new(&floor(26, (a + b) as u32), moves), (b / 2, a / 2));
            errands(&mut stage, &[(a, (0, middle.0), (22, middle.0)), (b, (22, middle.1), (0, middle.1))], 120);
        }
    }
}

#[test]
fn one_body_backs_out_of_a_corridor_too_narrow_for_two() {
    let map = ascii(
        "......##########......
         ......##########......
         ......................
         ......................
         ......##########......
         ......##########......",
    );
    for moves in BOTH_MOVES {
        for (a, b) in [(2, 2), (2, 1), (1, 2)] {
            errands(&mut Stage::new(&map, moves), &[(a, (0, 2), (20, 2)), (b, (20, 2), (0, 2))], 150);
        }
    }
}

#[test]
fn a_body_ploughs_through_an_idle_crowd_and_goes_round_a_holder() {
    for moves in BOTH_MOVES {
        for size in 2..=4 {
            let mut stage = Stage::new(&floor(30, 12), moves);
            stage.spawn(Agent::at((7, 5)).order(Order::Hold));
            stage.fill(Rect::new((11, 0), (16, 11)), |agent| agent);
            errands(&mut stage, &[(size, (0, 4), (25, 4))], 150);
        }
    }
}

#[test]
fn an_idle_body_makes_way_for_a_small_one() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&ascii("...#..... ...#..... ......... ...#..... ...#....."), moves);
        stage.spawn_as(&sized(3), Agent::at((4, 1)));
        errands(&mut stage, &[(1, (0, 2), (8, 0))], 60);
    }
}
