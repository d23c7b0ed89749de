//! Which way agents take: nearly the shortest, together, and with little memory as well.

use throng::scenario::city_of;
use throng::{Agent, AgentId, Goal, GroupSpeed, Map, Moves, Rect, Simulation, Status, Tile};
use throng_tests::allocations::measure;

use crate::dice::{Dice, for_seeds};
use crate::stage::{BLOCK, BOTH_MOVES, Stage, builder, floor};

fn length(tiles: &[Tile]) -> f64 {
    tiles.windows(2).map(|step| f64::from(step[0].x - step[1].x).hypot(f64::from(step[0].y - step[1].y))).sum()
}

fn floor_tile(sim: &Simulation, dice: &mut Dice) -> Tile {
    std::iter::repeat_with(|| dice.tile(sim.bounds())).find(|&tile| !sim.terrain(tile).unwrap().is_wall()).unwrap()
}

/// The mean of a lone agent's ways over the optimal ones.
fn mean_excess(map: &Map, moves: Moves, dice: &mut Dice) -> f64 {
    let (mut sim, mut ratios) = (builder(map).moves(moves).build().unwrap(), Vec::new());
    while ratios.len() < 12 {
        let (from, to) = (floor_tile(&sim, dice), floor_tile(&sim, dice));
        let Some(optimal) = sim.paths().optimal(from, to).unwrap().filter(|_| from != to) else { continue };
        let (agent, mut way) = (sim.spawn(Agent::at(from).order(Goal::tile(to))).unwrap(), vec![from]);
        while sim.status(agent) != Ok(Status::Arrived) {
            assert!(way.len() < 3 * optimal.tiles().len() + 10, "from {from} to {to} it never arrives");
            sim.step();
            way.push(sim.position(agent).unwrap());
        }
        ratios.push(length(&way) / length(optimal.tiles()));
        sim.despawn(agent).unwrap();
    }
    ratios.iter().sum::<f64>() / ratios.len() as f64 - 1.0
}

#[test]
fn a_lone_agent_walks_within_two_percent_of_the_optimal_length() {
    for_seeds(2, |dice| {
        let maps =
            [floor(512, 512), city_of(512).unwrap(), dice.map((400, 400, 1), 20, 2), dice.map((600, 300, 1), 8, 60)];
        for (index, map) in maps.iter().enumerate() {
            for moves in BOTH_MOVES {
                let excess = mean_excess(map, moves, dice);
                assert!(excess < 0.02, "{excess} too far on map {index} with {moves:?}");
            }
        }
    });
}

#[test]
fn a_group_takes_one_way_round_a_wall() {
    for moves in BOTH_MOVES {
        let mut stage = Stage::new(&floor(400, 256), moves);
        (68..189).for_each(|y| stage.edit((200, y), BLOCK));
        // Half of them are nearer to either end of the wall.
        let group = stage.fill(Rect::new((20, 125), (23, 131)), |agent| agent);
        stage.apply(throng::Command::MoveGroup(group.clone(), (380, 128).into(), GroupSpeed::Own)).unwrap();
        stage.until(900, |stage| {
            let rows = || stage.tiles(&group).into_iter().map(|tile| tile.y);
            assert!(rows().max().unwrap() - rows().min().unwrap() < 40, "they part in tick {}", stage.tick());
            group.iter().all(|&agent| stage.status(agent) == Status::Arrived)
        });
    }
}

/// The bytes that routing keeps for 3,000 agents on their way to 300 goals, and the steps that they take.
fn bytes_and_moves(route_memory: u64) -> (isize, u64) {
    let (map, dice) = (city_of(768).unwrap(), &mut Dice::new(0));
    let mut sim = builder(&map).pricing(throng::Pricing::Off).route_memory(route_memory).build().unwrap();
    let agents: Vec<AgentId> = sim.spawn_all([(); 3000].map(|()| Agent::near(floor_tile(&sim, dice)))).unwrap();
    let goals = [(); 300].map(|()| Goal::tile(floor_tile(&sim, dice)));
    sim.step();
    sim.order_all(agents.into_iter().zip(goals.into_iter().cycle())).unwrap();
    // Sectors are trimmed once in 64 ticks.
    (measure(|| (1..128).for_each(|_| sim.step())).1.retained_bytes, sim.counters().moves)
}

#[test]
fn less_memory_takes_less_and_keeps_the_crowd_moving() {
    let [(least_bytes, _), (bytes, moves), (ample_bytes, ample_moves)] = [0, 4 << 20, 512 << 20].map(bytes_and_moves);
    assert!(bytes - least_bytes < 4 << 20 && ample_bytes - bytes > 4 << 20, "{least_bytes}, {bytes}, {ample_bytes}");
    assert!(moves > ample_moves * 95 / 100, "{moves} and {ample_moves} moves");
}
