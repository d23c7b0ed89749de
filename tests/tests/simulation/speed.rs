//! Speed, priority, and poses for drawing.

use std::f64::consts::SQRT_2;

use throng::glam::{Vec2, Vec3};
use throng::{Agent, AgentId, Command, Goal, Moves, Rect, Speed, Status, Tile};
use throng_tests::referee::Profile;

use crate::stage::{Stage, Work, ascii, floor, sized};

#[test]
fn a_walk_takes_its_length_times_the_cost_over_the_speed() {
    for (speed, cost) in [(1.0, 1), (0.7, 1), (0.1, 1), (1.0, 3), (0.4, 2)] {
        for (end, step) in [((30, 0), 1.0), ((30, 30), SQRT_2)] {
            let mut stage = Stage::new(&floor(31, 31), Moves::Eight);
            let all: Vec<_> = stage.sim.bounds().tiles().collect();
            stage.try_edit(&all, Work::Cost(cost), Default::default()).unwrap();
            let agent = stage.spawn_as(&Profile { speed, ..sized(1) }, Agent::at((0, 0)).order(Goal::tile(end)));
            let ticks = stage.until(500, |stage| stage.status(agent) == Status::Arrived);
            // An agent holds a tile from the start of its step there.
            let exact = 1.0 + 29.0 * step * f64::from(cost) / speed;
            assert!((ticks as f64 - exact).abs() < 1.0, "{ticks} ticks, not {exact}");
        }
    }
}

#[test]
fn speeds_out_of_range_are_refused() {
    assert!([(0, 1), (1, 0), (2, 1), (1, 65_536)].iter().all(|&(tiles, ticks)| Speed::ratio(tiles, ticks).is_err()));
    assert!([0.0, -0.5, 1.01, f64::NAN, 1e-9].iter().all(|&speed| Speed::from_tiles_per_tick(speed).is_err()));
    assert_eq!(Speed::ratio(15, 60), Speed::from_tiles_per_tick(0.25));
}

#[test]
fn a_quick_agent_overtakes_a_slow_one() {
    for moves in crate::stage::BOTH_MOVES {
        let mut stage = Stage::new(&floor(40, 3), moves);
        stage.spawn_as(&Profile { speed: 0.1, ..sized(1) }, Agent::at((3, 1)).order(Goal::tile((39, 1))));
        let quick = stage.spawn(Agent::at((0, 1)).order(Goal::tile((38, 1))));
        stage.walk(quick, 60);
    }
}

#[test]
fn the_higher_priority_goes_first_and_then_the_lower_id() {
    for (priorities, winner) in [([0, 0], 0), ([0, 1], 1), ([200, 3], 0)] {
        let mut stage = Stage::new(&ascii("... #.# #.# #.#"), Moves::Four);
        let spawn = |(x, priority)| stage.spawn(Agent::at((x, 0)).priority(priority).order(Goal::tile((1, 3))));
        let agents = [(0, priorities[0]), (2, priorities[1])].map(spawn);
        stage.step();
        assert_eq!(stage.sim.agent_at((1, 0)), Ok(Some(agents[winner])));
    }
}

#[test]
fn an_endless_stream_of_higher_priority_does_not_starve_a_crossing() {
    let mut stage = Stage::new(&ascii("##.## ..... ##.##"), Moves::Four);
    let humble = stage.spawn(Agent::at((2, 0)));
    let mut stream: Vec<AgentId> = Vec::new();
    while stage.status(humble) != Status::Arrived {
        // Two levels, and what being on the way through the corridor is worth.
        assert!(stage.tick() < 2 * 256 + 192 + 20, "it starves");
        if stage.sim.agent_at((0, 1)) == Ok(None) {
            stream.push(stage.spawn(Agent::at((0, 1)).priority(2).order(Goal::tile((4, 1)))));
        }
        if stage.tick() == 5 {
            stage.sim.order(humble, Goal::tile((2, 2))).unwrap();
        }
        stage.step();
        let through = stream.extract_if(.., |agent| stage.status(*agent) == Status::Arrived).collect();
        stage.apply(Command::Despawn(through)).unwrap();
    }
    assert!(stage.tick() > 500, "priority counted for nothing");
}

#[test]
fn poses_glide_without_a_jump_or_a_halt() {
    for (speed, end) in [(1.0, (12, 0)), (0.25, (12, 0)), (0.4, (0, 12)), (1.0, (12, 12)), (0.3, (12, 12))] {
        let mut stage = Stage::new(&floor(13, 13), Moves::Eight);
        let agent = stage.spawn_as(&Profile { speed, ..sized(1) }, Agent::at((0, 0)).order(Goal::tile(end)));
        let (mut last, end) = (Vec3::ZERO, Vec3::new(end.0 as f32, end.1 as f32, 0.0));
        assert_eq!(stage.sim.pose(agent, 0.5).unwrap().position, last);
        while last != end {
            stage.step();
            assert!(stage.sim.pose(agent, 0.0).unwrap().position.distance(last) < 0.01, "it jumps from {last}");
            for alpha in [0.25, 0.5, 0.75, 1.0] {
                let pose = stage.sim.pose(agent, alpha).unwrap();
                let pace = f64::from(pose.position.distance(last)) * 4.0 / speed;
                assert!((0.97..1.03).contains(&pace) || pose.position == end, "{pace} times its speed at {last}");
                assert!(pose.heading.distance(Vec2::new(end.x, end.y).normalize()) < 1e-4);
                last = pose.position;
            }
        }
    }
}

#[test]
fn clusters_show_what_single_queries_do() {
    let mut stage = Stage::new(&floor(90, 12), Moves::Eight);
    stage.fill(Rect::new((0, 0), (11, 11)), |agent| agent.order(Goal::tile((80, 3))));
    stage.run(40);
    let sim = &stage.sim;
    for cluster in sim.clusters() {
        for (lane, pose) in cluster.poses(0.3).enumerate() {
            let id = cluster.ids()[lane];
            assert_eq!((sim.pose(id, 0.3), sim.status(id)), (Ok(pose), Ok(cluster.statuses()[lane])));
            assert_eq!((sim.team(id), cluster.sizes()[lane]), (Ok(cluster.teams()[lane]), 1));
            assert_eq!([f32::NAN, -1.0, 9.0].map(|it| sim.pose(id, it)), [0.0, 0.0, 1.0].map(|it| sim.pose(id, it)));
        }
    }
}

#[test]
fn priority_wins_a_tile_in_a_crowd_that_is_cut_into_blocks() {
    let mut stage = Stage::new(&floor(200, 200), Moves::Four);
    let mut duels = Vec::new();
    for (index, cell) in Rect::new((0, 0), (39, 39)).tiles().enumerate() {
        let middle = Tile::new(cell.x * 5 + 2, cell.y * 5 + 2, 0);
        let (dx, dy) = [(1, 0), (0, 1), (-1, 0), (0, -1)][index % 4];
        let passer = |(dx, dy): (i32, i32)| {
            let ends = |delta: i32| [(0, 0), (0, 199), (199, 199)][(delta + 1) as usize];
            let edge = Rect::new((ends(dx).0, ends(dy).0), (ends(dx).1, ends(dy).1));
            Agent::at((middle.x - dx, middle.y - dy)).order(Goal::rect(edge))
        };
        stage.spawn(passer((dy, dx)));
        duels.push((stage.spawn(passer((dx, dy)).priority(1)), middle));
    }
    stage.step();
    // Across a border between blocks, which in this tick lie 32 tiles off the origin, their colours decide.
    let is_inside = |at: i32| !(31..=32).contains(&(at % 64));
    for (favourite, middle) in duels.into_iter().filter(|(_, at)| is_inside(at.x) && is_inside(at.y)) {
        assert_eq!(stage.at(favourite), middle);
    }
}
