//! Tells a crowd that is still getting somewhere from one that will never rest.
//!
//! No number of ticks is enough for every maze and every queue. So the crowd is sampled, and it makes progress as long
//! as some agent is seen in a patch of the map where it was not seen before, arrives there, or leaves. There are only
//! so many such sightings, so every run ends.

use rustc_hash::FxHashSet;

use crate::{AgentId, Simulation, Status, Tile};

const PATCH_SIDE: i32 = 8;
/// Samples are this many steps of the slowest walker apart. A prime, so that they do not keep time with a short cycle.
const STEPS_PER_SAMPLE: u64 = 251;
const PATIENCE_SAMPLES: u32 = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct StallDetector {
    next_tick: u64,
    sightings: FxHashSet<(AgentId, Tile, bool)>,
    agent_count: usize,
    samples_without_progress: u32,
}

impl StallDetector {
    pub fn watch(&mut self, sim: &Simulation) {
        if sim.tick() < self.next_tick {
            return;
        }
        let walkers = sim.state().crowd.arena.records().filter(|record| record.flags().walks());
        // One who was evicted has moved after its last step's end.
        let step_ticks = walkers.map(|it| (it.due.tick() as u32).wrapping_sub(it.moved_at).cast_signed()).max();
        self.next_tick = sim.tick() + STEPS_PER_SAMPLE * step_ticks.unwrap_or(0).max(1) as u64;
        let before = (self.sightings.len(), self.agent_count);
        for cluster in sim.clusters() {
            for ((&agent, tile), &status) in cluster.ids().iter().zip(cluster.tiles()).zip(cluster.statuses()) {
                let patch = Tile::new(tile.x / PATCH_SIDE, tile.y / PATCH_SIDE, tile.z);
                self.sightings.insert((agent, patch, status == Status::Arrived));
            }
        }
        self.agent_count = sim.agent_count();
        let is_unchanged = before == (self.sightings.len(), self.agent_count);
        self.samples_without_progress = if is_unchanged { self.samples_without_progress + 1 } else { 0 };
    }

    pub fn has_stalled(&self) -> bool {
        self.samples_without_progress >= PATIENCE_SAMPLES
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Agent, Goal};

    #[test]
    fn an_eviction_puts_off_no_sample() {
        let (mut sim, mut stall_detector) = (Simulation::from_ascii("....\n....").unwrap(), StallDetector::default());
        sim.spawn(Agent::at((0, 0)).order(Goal::tile((3, 0)))).unwrap();
        sim.block((0, 0)).unwrap();
        sim.step();
        stall_detector.watch(&sim);
        assert_eq!(stall_detector.next_tick, 1 + STEPS_PER_SAMPLE);
    }
}
