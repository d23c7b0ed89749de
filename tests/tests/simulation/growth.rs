//! Cost follows the work, not the past and not the size of a crowd. These tests count memory, which is never noisy.

use throng::tuning::AgentUpkeep;
use throng::{Agent, AgentId, Edit, Occupied, Order, Rect, Simulation, Snapshot, Team, Tile};
use throng_tests::allocations::measure;

use crate::dice::Dice;
use crate::stage::{builder, floor};

const GATE: (i32, i32) = (128, 128);

fn field() -> Simulation {
    builder(&floor(256, 256)).build().unwrap()
}

fn snapshot_bytes(sim: &Simulation) -> isize {
    measure(|| sim.snapshot()).1.retained_bytes
}

#[test]
fn a_snapshot_does_not_grow_with_the_ids_given_out() {
    let (mut young, mut old) = (field(), field());
    let veteran = old.spawn(Agent::near(GATE)).unwrap();
    for _ in 0..200 {
        let gone = old.spawn_all(vec![Agent::parked(); 1000]).unwrap();
        old.despawn_all(gone).unwrap();
    }
    let [_, recruits] = [&mut young, &mut old].map(|sim| sim.spawn_all(vec![Agent::near(GATE); 100]).unwrap());
    assert!(snapshot_bytes(&old) < snapshot_bytes(&young) + 2000);

    old.despawn(recruits[99]).unwrap();
    let mut loaded = Simulation::from_snapshot(Snapshot::from_bytes(&old.snapshot().to_bytes()).unwrap());
    assert_eq!((loaded.state_hash(), loaded.position(veteran)), (old.state_hash(), old.position(veteran)));
    assert_eq!(loaded.spawn(Agent::parked()), Ok(AgentId::new(200_101)));
}

#[test]
fn storage_is_used_again_without_a_re_sort() {
    let (mut sim, dice) = (field(), &mut Dice::new(0));
    sim.set_agent_upkeep(AgentUpkeep::new().resort_steps(0));
    let mut agents = sim.spawn_all(vec![Agent::near(GATE); 640]).unwrap();
    let at_first = snapshot_bytes(&sim);
    for _ in 0..200 {
        let gone = (0..100).map(|_| agents.swap_remove(dice.within(0..agents.len() as i32) as usize));
        sim.despawn_all(gone).unwrap();
        agents.extend(sim.spawn_all(vec![Agent::near(GATE); 100]).unwrap());
        sim.step();
        assert!(sim.clusters().count() <= 21);
    }
    assert!(snapshot_bytes(&sim) < 2 * at_first);
    assert!(agents.iter().all(|&agent| sim.agent_at(sim.position(agent).unwrap()) == Ok(Some(agent))));
}

/// A flood through the crowd would take memory for each of its tiles, or allocate again and again as it grew.
mod no_flood_for_each_agent {
    use super::*;

    #[test]
    fn that_is_spawned_into_a_crowd() {
        let mut sim = field();
        sim.spawn_all(vec![Agent::near(GATE); 10_010]).unwrap();
        sim.step();
        let ((), usage) = measure(|| (0..3).for_each(|_| _ = sim.spawn(Agent::near(GATE)).unwrap()));
        assert!(usage.peak_bytes < 15_000, "{usage:?}");
    }

    #[test]
    fn of_a_scattered_batch() {
        let (mut sim, dice) = (field(), &mut Dice::new(0));
        let agents: Vec<_> = (0..4000).map(|_| Agent::near(dice.tile(Rect::new(GATE, (160, 160))))).collect();
        let (_, usage) = measure(|| sim.spawn_all(agents).unwrap());
        assert!(usage.peak_bytes < 4000 * 1000, "{usage:?}");
    }

    #[test]
    fn that_is_built_over() {
        let (mut sim, site) = (field(), Rect::new((100, 100), (159, 159)));
        sim.spawn_all(site.tiles().map(Agent::at)).unwrap();
        let ((), usage) = measure(|| sim.edit(site.tiles().map(Edit::block), Occupied::Evict).unwrap());
        assert!(usage.calls < 3600 * 3, "{usage:?}");
    }

    /// The free tiles beyond the line are the nearest for half of the crowd, and out of its reach.
    #[test]
    fn that_is_built_over_beside_a_line() {
        let (site, line) = (Rect::new((100, 100), (159, 159)), Rect::new((99, 0), (99, 255)));
        let lines: [fn(&mut Simulation, Rect); 3] = [
            |sim, line| sim.edit(line.tiles().map(Edit::block), Occupied::Refuse).unwrap(),
            |sim, line| _ = sim.spawn_all(line.tiles().map(|at| Agent::at(at).team(Team::new(1)))).unwrap(),
            |sim, line| _ = sim.spawn_all(line.tiles().map(|at| Agent::at(at).order(Order::Hold))).unwrap(),
        ];
        for draw in lines {
            let mut sim = field();
            let crowd = sim.spawn_all(site.tiles().map(Agent::at)).unwrap();
            draw(&mut sim, line);
            let ((), usage) = measure(|| sim.edit(site.tiles().map(Edit::block), Occupied::Evict).unwrap());
            assert!(usage.calls < 3600 * 5, "{usage:?}");
            assert!(crowd.iter().all(|&agent| sim.position(agent).unwrap().x > line.low().x));
        }
    }

    /// Rooms with one door to each side, beside a wall that has none. Some origins lie within the walls.
    #[test]
    fn of_a_batch_that_is_scattered_among_walls() {
        let (mut sim, dice) = (field(), &mut Dice::new(0));
        let is_between_rooms = |across: i32, along: i32| across % 16 == 15 && along % 16 != 7;
        let is_wall = |at: &Tile| is_between_rooms(at.x, at.y) || is_between_rooms(at.y, at.x) || at.x == 127;
        let walls = sim.bounds().tiles().filter(is_wall);
        sim.edit(walls.map(Edit::block), Occupied::Refuse).unwrap();
        let agents: Vec<_> = (0..4000).map(|_| Agent::near(dice.tile(Rect::new(GATE, (160, 160))))).collect();
        let (_, usage) = measure(|| sim.spawn_all(agents).unwrap());
        assert!(usage.calls < 4000 * 5, "{usage:?}");
    }
}
