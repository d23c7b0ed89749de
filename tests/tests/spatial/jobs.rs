//! A game's jobs.

use throng::spatial::{Aabb, Column, Entity, Filter, Job, Query, Tier};
use throng::tuning::AgentUpkeep;
use throng::{Agent, AgentId, EntityId, Error, Executor, Goal, Rect, Simulation, StatePart, Team};

use crate::columns::field;

fn counter<Id: throng::spatial::Member>(name: &'static str, column: Column<Id, u32>) -> Job {
    Job::new(name, column, |_, _, counts| counts.iter_mut().for_each(|count| *count += 1))
}

/// Two armies that walk through each other.
fn battle() -> (Simulation, Vec<AgentId>, Column<AgentId, u32>) {
    let mut sim = field();
    let soldier = |(index, tile): (usize, throng::Tile)| {
        Agent::at(tile).team(Team::new(index as u8 % 2)).order(Goal::tile((127 * (index as i32 % 2), 64)))
    };
    let ids = sim.spawn_all(Rect::new((40, 40), (80, 80)).tiles().step_by(3).enumerate().map(soldier)).unwrap();
    let wounds = sim.add_column("wounds", 1).unwrap();
    (sim, ids, wounds)
}

/// Each adds the wounds of its nearest enemy to its own.
fn melee(wounds: Column<AgentId, u32>) -> Job {
    Job::new("melee", wounds, move |around, members, values| {
        for ((&position, &team), value) in members.positions().iter().zip(members.teams()).zip(values) {
            for enemy in around.agents().find(&Query::nearest(position, 1).filter(Filter::except_team(team))) {
                *value = value.wrapping_add(around.read(wounds, enemy).unwrap());
            }
        }
    })
}

#[test]
fn a_job_reads_this_tick_s_positions_and_the_values_from_before_it() {
    let executors = [Executor::serial(), Executor::shuffled(5), Executor::threads(3).unwrap()];
    for (executor, resort_steps) in executors.into_iter().zip([0, 1, 32]) {
        let ((mut sim, ids, wounds), (mut by_hand, ..)) = (battle(), battle());
        sim.set_executor(executor);
        sim.set_agent_upkeep(AgentUpkeep::new().resort_steps(resort_steps));
        sim.add_job(melee(wounds)).unwrap();
        for _ in 0..12 {
            sim.step();
            by_hand.step();
            let wounded = |&id: &AgentId| {
                let (at, team) = (by_hand.position(id).unwrap(), by_hand.team(id).unwrap());
                let squared =
                    |other| by_hand.position(other).map(|to| (to.x - at.x).pow(2) + (to.y - at.y).pow(2)).unwrap();
                let enemy =
                    ids.iter().filter(|&&it| by_hand.team(it) != Ok(team)).min_by_key(|&&it| squared(it)).unwrap();
                (id, by_hand.read(wounds, id).unwrap().wrapping_add(by_hand.read(wounds, *enemy).unwrap()))
            };
            by_hand.write_all(wounds, ids.iter().map(wounded).collect::<Vec<_>>()).unwrap();
            assert_eq!(sim.state_hash(), by_hand.state_hash());
        }
        assert!(sim.timings().iter().any(|(name, _)| name == "melee"));
    }
}

#[test]
fn jobs_and_tiers_never_change_movement() {
    let ((mut sim, _, wounds), (mut plain, ..)) = (battle(), battle());
    sim.add_job(melee(wounds).tiers([Tier::Full])).unwrap();
    sim.set_tier(Aabb::new((0, 0), (63, 127)), Tier::Dormant).unwrap();
    for _ in 0..20 {
        sim.step();
        plain.step();
        assert_eq!(sim.events(), plain.events());
    }
    let differing = StatePart::ALL.iter().copied().filter(|&part| sim.part_hash(part) != plain.part_hash(part));
    assert!(differing.eq([StatePart::Entities, StatePart::Columns]));
}

#[test]
fn a_job_keeps_to_its_tiers_by_where_each_is() {
    let mut sim = field();
    let visits = sim.add_column::<EntityId, u32>("visits", 0).unwrap();
    let ids = sim.spawn_entities([10, 40, 70, 100, 31].map(|x| Entity::at((x, 0)))).unwrap();
    // It is still stored with its old cell, in the dead zone.
    sim.move_entity(ids[4], (32, 0)).unwrap();
    for (x, tier) in [(40, Tier::Reduced), (70, Tier::Coarse), (100, Tier::Dormant)] {
        sim.set_tier(Aabb::new((x, 0), (x, 0)), tier).unwrap();
    }
    sim.add_job(counter("visit", visits).tiers([Tier::Full, Tier::Coarse])).unwrap();
    sim.step();
    assert_eq!(ids.iter().map(|&id| sim.read(visits, id).unwrap()).collect::<Vec<_>>(), [1, 0, 1, 0, 0]);
}

#[test]
fn a_spread_job_takes_each_in_its_turn() {
    let (mut sim, ids, visits) = battle();
    sim.park(ids[0]).unwrap();
    sim.add_job(counter("visit", visits).spread_over(4)).unwrap();
    for tick in 1..10 {
        sim.step();
        for &id in &ids[1..] {
            assert_eq!(sim.read(visits, id), Ok(1 + (1..=tick).filter(|tick| tick % 4 == id.get() % 4).count() as u32));
        }
    }
    assert_eq!(sim.read(visits, ids[0]), Ok(1));
}

#[test]
fn jobs_run_in_the_order_added_and_outlive_a_rollback() {
    let mut sim = field();
    let (agent, before_column) = (sim.spawn(Agent::at((1, 1))).unwrap(), sim.snapshot());
    let score = sim.add_column::<AgentId, u32>("score", 0).unwrap();
    let start = sim.snapshot();
    sim.add_job(counter("add", score)).unwrap();
    sim.add_job(Job::new("scale", score, |_, _, scores| scores[0] *= 10)).unwrap();
    for _ in 0..2 {
        sim.restore(&start);
        (0..2).for_each(|_| sim.step());
        assert_eq!(sim.read(score, agent), Ok(110));
    }
    sim.restore(&before_column);
    sim.step();
    assert!(matches!(sim.add_job(counter("more", score)), Err(Error::UnknownColumn(_))));
    sim.add_column::<AgentId, u32>("score", 0).unwrap();
    assert!(matches!(sim.add_job(counter("add", score)), Err(Error::Invalid { .. })));
    assert!(matches!(sim.add_job(counter("never", score).spread_over(0)), Err(Error::Invalid { .. })));
    assert!(sim.remove_job("scale").is_some());
    sim.step();
    assert_eq!(sim.read(score, agent), Ok(1));
}
