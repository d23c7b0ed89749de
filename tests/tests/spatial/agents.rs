//! Queries over agents equal brute force as they walk, and between any two commands.

use std::collections::BTreeMap;

use throng::spatial::{Entity, Fixed, Point, Query};
use throng::tuning::AgentUpkeep;
use throng::{Agent, AgentId, Backend, Class, Edit, Executor, Goal, Occupied, Placement, Rect, Simulation, Team};

use crate::oracle::Oracle;
use throng_tests::dice::for_seeds;

const TILE: i128 = 1 << 16;

fn oracle(sim: &Simulation, spawned: usize) -> Oracle<AgentId> {
    let describe = |id: AgentId| {
        let [low, high] = sim.body(id).map(|body| [body.low(), body.high()].map(Point::from)).ok()?;
        let half = (high - low) * Fixed::HALF;
        Some((id, Entity::at(low + half).half_extents(half).team(sim.team(id).unwrap())))
    };
    Oracle {
        all: (0..spawned as u32).map(AgentId::new).filter_map(describe).collect(),
        skin: TILE / 2,
        scale: 10 * TILE,
        grain: TILE,
    }
}

#[test]
fn every_query_equals_brute_force() {
    for_seeds(12, |dice| {
        let (width, height, layers) = dice.pick(&[(40, 40, 1), (100, 70, 1), (30, 30, 40), (2000, 40, 2)]);
        let builder = Simulation::builder(width, height).layers(layers).backend(Backend::Cpu);
        let mut sim = builder.executor(Executor::shuffled(2)).build().unwrap();
        sim.set_agent_upkeep(
            AgentUpkeep::new().resort_steps(dice.pick(&[0, 1, 32])).queries_before_sort(dice.pick(&[0, 20, 256])),
        );
        let classes = [1, 1, 1, 2, 3].map(|size| sim.add_class(Class::new().size(size)).unwrap());
        let (bounds, class_count) = (sim.bounds(), dice.pick(&[1, 5]));
        let goal = sim.add_goal(Goal::tile(dice.tile(bounds))).unwrap();
        let agent = |_| {
            let agent = Agent::near(dice.tile(bounds)).class(dice.pick(&classes[..class_count]));
            agent.team(Team::new(dice.pick(&[0, 1, 200]))).order(goal)
        };
        let ids = sim.spawn_all((0..300).map(agent)).unwrap();
        let shots: Vec<_> =
            (0..100).map(|_| Entity::at(Point::from(dice.tile(bounds)) * Fixed::from_f64(0.99))).collect();
        let all: BTreeMap<_, _> = sim.spawn_entities(shots.clone()).unwrap().into_iter().zip(shots).collect();
        let entities = Oracle { all, skin: 0, scale: 10 * TILE, grain: 1 };
        let mut earlier = sim.snapshot();
        for round in 0..40 {
            let (id, tile) = (dice.pick(&ids), dice.tile(bounds));
            // Some are refused.
            match dice.within(0..13) {
                0 => _ = sim.despawn(id),
                1 => _ = sim.park(id),
                2 => _ = ids.iter().find_map(|&id| sim.place(id, tile, Placement::Nearest).ok()),
                3 => _ = sim.teleport(id, tile, Placement::Nearest),
                4 => _ = sim.set_team(id, Team::new(2)),
                5 => _ = sim.edit(sim.position(id).map(Edit::block), Occupied::Evict),
                6 => sim.restore(&earlier),
                8 => {
                    _ = sim.despawn_all(
                        ids.iter()
                            .copied()
                            .filter(|&id| sim.status(id).is_ok())
                            .take(dice.pick(&[30, 70]))
                            .collect::<Vec<_>>(),
                    )
                }
                7 => sim.snapshot_into(&mut earlier),
                _ => (0..3).for_each(|_| sim.step()),
            }
            let agents = oracle(&sim, ids.len());
            agents.check(sim.agents(), dice, 10);
            match round % 10 {
                0 | 5 => agents.check_neighbours(sim.agents(), (sim.agents(), &agents), dice),
                1 => agents.check_neighbours(sim.agents(), (sim.entities(), &entities), dice),
                2 => entities.check_neighbours(sim.entities(), (sim.agents(), &agents), dice),
                _ => {}
            }
        }
    });
}

#[test]
fn queries_and_spawns_can_take_turns() {
    for queries_before_sort in [0, u32::MAX] {
        let mut sim = Simulation::builder(128, 128).backend(Backend::Cpu).build().unwrap();
        sim.set_agent_upkeep(AgentUpkeep::new().queries_before_sort(queries_before_sort));
        let (all, mut ids) = (sim.bounds(), vec![sim.spawn(Agent::at((127, 127))).unwrap()]);
        for tile in Rect::new((25, 25), (36, 36)).tiles() {
            assert_eq!(sim.agents().inside(all), ids);
            ids.push(sim.spawn(Agent::at(tile)).unwrap());
        }
        while !ids.is_empty() {
            assert_eq!(sim.agents().inside(all), ids);
            assert_eq!(sim.agents().neighbours(1).collect().len(), ids.len());
            sim.despawn(ids.remove(0)).unwrap();
        }
        assert_eq!(sim.agents().nearest((0, 0), 1), []);
    }
}

#[test]
fn the_corners_of_the_largest_world_are_found() {
    let mut sim = Simulation::builder(32_768, 32).backend(Backend::Cpu).build().unwrap();
    let ids = sim.spawn_all([Agent::at((0, 0)), Agent::at((32_767, 0))]).unwrap();
    assert_eq!(sim.agents().within((0, 0), 32_767), ids);
    assert_eq!(sim.agents().within((0, 0), 32_766), ids[..1]);
    assert_eq!(sim.agents().along((40_000, 0), (0, 0)), [ids[1], ids[0]]);
    assert_eq!(sim.agents().inside(Rect::new((32_767, 0), (32_767, 9))), ids[1..]);
}

#[test]
fn many_threads_can_make_the_first_query() {
    let mut sim =
        Simulation::builder(128, 128).backend(Backend::Cpu).executor(Executor::threads(3).unwrap()).build().unwrap();
    sim.spawn_all(Rect::new((0, 0), (99, 99)).tiles().map(Agent::at)).unwrap();
    let (hash, queries) = (sim.state_hash(), vec![Query::within((50, 50), 1); 2000]);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert!(queries.iter().all(|query| sim.agents().count(query) == 5)));
            scope.spawn(|| assert!(sim.agents().find_all(&queries).iter().all(|(_, hits)| hits.len() == 5)));
        }
    });
    assert_eq!(sim.state_hash(), hash);
}

/// Agents in two far corners by turns. Each corner has too many to share a cluster with the other.
fn two_camps() -> impl Iterator<Item = Agent> + Clone {
    (0..80).map(|index| Agent::at((index % 2 * 200, index / 2)))
}

#[test]
fn the_periodic_re_sort_follows_its_setting() {
    let first_cluster = |resort_steps| {
        let mut sim = Simulation::builder(256, 64).backend(Backend::Cpu).build().unwrap();
        sim.set_agent_upkeep(AgentUpkeep::new().resort_steps(resort_steps));
        sim.spawn_all(two_camps()).unwrap();
        (0..10).for_each(|_| sim.step());
        sim.clusters().next().unwrap().ids().len()
    };
    assert_eq!([0, 32].map(first_cluster), [64, 40]);
}

#[test]
fn a_re_sort_from_long_after_a_restored_tick_holds_up_no_other() {
    let mut sim = Simulation::builder(256, 64).backend(Backend::Cpu).build().unwrap();
    let (start, scattered) = (sim.snapshot(), two_camps());
    (0..100).for_each(|_| sim.step());
    sim.spawn_all(scattered.clone()).unwrap();
    sim.step();
    sim.restore(&start);
    sim.spawn_all(scattered).unwrap();
    (0..10).for_each(|_| sim.step());
    assert_eq!(sim.clusters().next().unwrap().ids().len(), 40);
}

#[test]
fn a_game_that_rolls_back_in_every_frame_keeps_its_re_sorts() {
    let mut sim = Simulation::builder(256, 64).backend(Backend::Cpu).build().unwrap();
    sim.spawn_all(two_camps()).unwrap();
    let mut confirmed = sim.snapshot();
    for _ in 0..3 {
        sim.restore(&confirmed);
        sim.step();
        sim.snapshot_into(&mut confirmed);
        (0..7).for_each(|_| sim.step());
    }
    sim.restore(&confirmed);
    assert_eq!(sim.clusters().map(|cluster| cluster.ids().len()).collect::<Vec<_>>(), [40, 40]);
}
