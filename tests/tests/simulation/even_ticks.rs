//! Work that a large crowd spreads over several ticks, so that none of them stands out.

use throng::tuning::AgentUpkeep;
use throng::{Agent, AgentId, Goal, Rect, Simulation, Snapshot, Tile};
use throng_primitives::random::Lcg;

use crate::stage::{builder, floor};

/// An agent on every other tile of every other row of `area`.
fn lattice(side: u32, area: Rect) -> (Simulation, Vec<AgentId>) {
    let mut sim = builder(&floor(side, side)).build().unwrap();
    let agents = sim.spawn_all(area.tiles().filter(|tile| tile.x % 2 == 0 && tile.y % 2 == 0).map(Agent::at)).unwrap();
    (sim, agents)
}

/// The mean distance between agents that are stored one after the other.
fn scatter(sim: &Simulation) -> f64 {
    let gap = |pair: &[Tile]| f64::from(pair[0].x.abs_diff(pair[1].x) + pair[0].y.abs_diff(pair[1].y));
    sim.clusters().flat_map(|cluster| cluster.tiles().windows(2)).map(gap).sum::<f64>() / sim.agent_count() as f64
}

#[test]
fn sorting_by_windows_keeps_neighbours_together_and_changes_no_result() {
    let [(mut sorted, mut agents), (mut unsorted, _)] = [(); 2].map(|()| lattice(256, Rect::new((0, 0), (255, 255))));
    unsorted.set_agent_upkeep(AgentUpkeep::new().resort_steps(0));
    let corners =
        [(0, 0), (0, 200), (200, 0), (200, 200)].map(|(x, y)| Goal::rect(Rect::new((x, y), (x + 55, y + 55))));
    let mut rng = Lcg::scrambled(1);
    let orders: Vec<_> = agents.iter().map(|&agent| (agent, corners[rng.below(4)].clone())).collect();
    for sim in [&mut sorted, &mut unsorted] {
        sim.order_all(orders.iter().cloned()).unwrap();
    }
    for tick in 0..70 {
        // Some come and go while a window's sort is pending.
        for _ in 0..10 {
            let (index, tile) = (rng.below(agents.len()), (rng.below(256) as i32, rng.below(256) as i32));
            let leaver = agents[index];
            for sim in [&mut sorted, &mut unsorted] {
                sim.despawn(leaver).unwrap();
                agents[index] = sim.spawn(Agent::near(tile).order(corners[tick % 4].clone())).unwrap();
            }
        }
        sorted.step();
        unsorted.step();
        assert_eq!(sorted.state_hash(), unsorted.state_hash(), "tick {tick}");
    }
    assert_eq!(sorted.clusters().map(|cluster| cluster.ids().len()).sum::<usize>(), agents.len());
    assert!(scatter(&sorted) * 2.0 < scatter(&unsorted), "{} against {}", scatter(&sorted), scatter(&unsorted));
}

#[test]
fn an_order_to_a_great_many_sets_them_out_over_a_few_ticks_even_through_a_save() {
    let (mut sim, agents) = lattice(448, Rect::new((0, 0), (399, 399)));
    sim.step();
    let starts: Vec<Tile> = agents.iter().map(|&agent| sim.position(agent).unwrap()).collect();
    let standing = |sim: &Simulation| {
        agents.iter().zip(&starts).filter(|&(&agent, &start)| sim.position(agent).unwrap() == start).count()
    };
    let goal = sim.add_goal(Goal::rect(Rect::new((440, 0), (447, 447)))).unwrap();
    sim.order_all(agents.iter().map(|&agent| (agent, goal))).unwrap();
    sim.step();
    assert!(standing(&sim) > agents.len() / 3);

    let mut loaded = Simulation::from_snapshot(Snapshot::from_bytes(&sim.snapshot().to_bytes()).unwrap());
    for _ in 0..8 {
        sim.step();
        loaded.step();
    }
    assert_eq!((standing(&sim), sim.state_hash()), (0, loaded.state_hash()));
}
