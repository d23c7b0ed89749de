//! Tells a crowd that is still getting somewhere from one that will never rest.
//!
//! No number of ticks is enough for every maze and every queue. So the crowd is sampled, and it makes progress as long
//! as some agent is seen in a patch of the map where it was not seen before, arrives there, or leaves. There are only
//! so many such sightings, so every run ends.

use rustc_hash::FxHashSet;

use crate::{AgentId, Simulation, Status, Tile};

const PATCH_SIDE: i32 = 8;
/// Samples are this many steps of an agent apart. A prime, so that they do not keep time with a short cycle.
const STEPS_PER_SAMPLE: f64 = 251.0;
const PATIENCE_SAMPLES: u32 = 8;

#[derive(Clone, Debug)]
pub(super) struct Progress {
    ticks_per_sample: u64,
    sightings: FxHashSet<(AgentId, Tile, bool)>,
    agent_count: usize,
    barren_samples: u32,
}

impl Progress {
    pub fn new(tiles_per_tick: f64) -> Progress {
        let ticks_per_sample = (STEPS_PER_SAMPLE / tiles_per_tick) as u64;
        Progress { ticks_per_sample, sightings: FxHashSet::default(), agent_count: 0, barren_samples: 0 }
    }

    pub fn watch(&mut self, sim: &Simulation) {
        if !sim.tick().is_multiple_of(self.ticks_per_sample) {
            return;
        }
        let before = (self.sightings.len(), self.agent_count);
        for cluster in sim.clusters() {
            for ((&agent, tile), &status) in cluster.ids().iter().zip(cluster.tiles()).zip(cluster.statuses()) {
                let patch = Tile::new(tile.x / PATCH_SIDE, tile.y / PATCH_SIDE, tile.z);
                self.sightings.insert((agent, patch, status == Status::Arrived));
            }
        }
        self.agent_count = sim.agent_count();
        let is_barren = before == (self.sightings.len(), self.agent_count);
        self.barren_samples = if is_barren { self.barren_samples + 1 } else { 0 };
    }

    pub fn has_stalled(&self) -> bool {
        self.barren_samples >= PATIENCE_SAMPLES
    }
}
