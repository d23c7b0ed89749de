//! How much the seam asks of a host, and in which order.

use std::collections::BTreeSet;

use throng::ecs::{ChangeTracker, Components, Host, Seam};
use throng::{Agent, AgentId, Destination, Goal, Status, Tile};
use throng_primitives::random::Lcg;

use crate::field;

/// Notes whom it is told to write to. Its handles count down, so their order is not that of the ids.
#[derive(Default)]
struct Ledger {
    created: u64,
    new_goal: Option<(u64, AgentId, Destination)>,
    written: Vec<u64>,
}

impl Host for Ledger {
    type Entity = u64;

    fn read(&mut self, mut visit: impl FnMut(u64, Components<'_>)) {
        if let Some((entity, agent, goal)) = self.new_goal.take() {
            let mut components = Components::default();
            (components.link, components.goal) = (Some(agent), Some(&goal));
            visit(entity, components);
        }
    }

    fn create(&mut self) -> u64 {
        self.created += 1;
        u64::MAX - (self.created - 1)
    }

    fn destroy(&mut self, entity: u64) {
        self.written.push(entity);
    }

    fn link(&mut self, entity: u64, _: AgentId) {
        self.written.push(entity);
    }

    fn unlink(&mut self, entity: u64) {
        self.written.push(entity);
    }

    fn refuse(&mut self, entity: u64) {
        self.written.push(entity);
    }

    fn set_positions(&mut self, positions: impl Iterator<Item = (u64, Tile)>) {
        self.written.extend(positions.map(|(entity, _)| entity));
    }

    fn set_status(&mut self, entity: u64, _: Status) {
        self.written.push(entity);
    }

    fn set_goal(&mut self, entity: u64, _: Option<Destination>) {
        self.written.push(entity);
    }

    fn set_parked(&mut self, entity: u64, _: bool) {
        self.written.push(entity);
    }
}

#[test]
fn idle_agents_cost_nothing_and_one_goal_costs_one_agent() {
    let (mut sim, mut seam, mut host) = (field(), Seam::new(), Ledger::default());
    let agents = sim.spawn_all((0..128).map(|index| Agent::at((index % 16, index / 16)))).unwrap();
    let mut tick = |seam: &mut Seam, host: &mut Ledger| {
        seam.submit(&mut sim, host);
        sim.step();
        seam.write_back(&mut sim, host);
        let (mut written, mut drawn) = (std::mem::take(&mut host.written), Vec::new());
        seam.write_back(&mut sim, host);
        assert!(host.written.is_empty());
        seam.poses(&sim, 0.5, |entity, _| drawn.push(entity));
        let mut smoothed = Vec::new();
        seam.smooth_poses(&sim, 0.5, |entity, _| smoothed.push(entity));
        assert_eq!(smoothed, drawn);
        written.dedup();
        (written, drawn)
    };
    let (written, drawn) = tick(&mut seam, &mut host);
    assert_eq!(written, agents.iter().map(|&agent| seam.entity(agent).unwrap()).collect::<Vec<_>>());
    assert_eq!(drawn.len(), 128);
    assert_eq!(tick(&mut seam, &mut host), (vec![], vec![]));

    let entity = seam.entity(agents[120]).unwrap();
    host.new_goal = Some((entity, agents[120], Goal::tile((8, 15)).into()));
    for _ in 0..8 {
        assert_eq!(tick(&mut seam, &mut host), (vec![entity], vec![entity]));
    }
    assert!(tick(&mut seam, &mut host).0.is_empty());
}

#[test]
fn a_tracker_lists_every_change_and_few_others() {
    let (mut tracker, mut rng) = (ChangeTracker::default(), Lcg::scrambled(0));
    let mut tables: [Vec<(u32, usize)>; 3] = Default::default();
    for fresh in 0..2000 {
        let before: BTreeSet<_> = tables.concat().into_iter().collect();
        let (from, to) = (rng.below(3), rng.below(3));
        let row = rng.below(tables[from].len().max(1));
        match rng.below(4) {
            _ if tables[from].is_empty() => tables[to].push((fresh, 0)),
            0 => tables[to].push((fresh, 0)),
            1 => tables[from][row].1 = rng.below(3),
            2 => drop(tables[from].swap_remove(row)),
            _ => {
                let moved = tables[from].swap_remove(row);
                tables[to].push(moved);
            }
        }
        let mut changed = Vec::new();
        for (table, rows) in (0..).zip(&tables).filter(|(_, rows)| !rows.is_empty()) {
            tracker.compare(table, rows.iter().map(|(entity, value)| (*entity, value)), &mut changed);
        }
        tracker.finish(&mut changed);
        let after = tables.concat().into_iter().collect();
        assert!(before.symmetric_difference(&after).all(|(entity, _)| changed.contains(entity)));
        assert!(changed.len() <= 4, "{changed:?}");
    }
}
