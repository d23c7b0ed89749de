//! The cells that wait for repair.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Upkeep;

#[derive(Clone, Copy, Debug)]
pub(super) struct Nomination {
    pub cell: u32,
    /// By how much the extents of the clusters to be sorted are expected to fall, in all.
    pub shrinkage: f32,
    pub entity_count: usize,
    pub is_critical: bool,
}

/// Cells are nominated afresh in each tick, so one that has mended or emptied by itself drops out.
#[derive(Debug, Default)]
pub(super) struct Queue {
    /// With their ranks, the highest first once they are ranked.
    nominations: Vec<(f32, Nomination)>,
    /// The tick in which each came in.
    since: FxHashMap<u32, u64>,
    earlier: FxHashMap<u32, u64>,
    /// The cells that are cooling down, and the ticks of their repairs in order.
    cooling: FxHashSet<u32>,
    repairs: VecDeque<(u64, u32)>,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.since.len()
    }

    pub fn begin(&mut self, tick: u64, settings: &Upkeep) {
        self.nominations.clear();
        std::mem::swap(&mut self.since, &mut self.earlier);
        self.since.clear();
        while let Some((_, cell)) = self.repairs.pop_front_if(|(at, _)| tick - *at > settings.cooldown_ticks.into()) {
            self.cooling.remove(&cell);
        }
    }

    pub fn nominate(&mut self, nomination: Nomination, tick: u64, settings: &Upkeep) {
        if !self.cooling.contains(&nomination.cell) {
            let since = self.earlier.get(&nomination.cell).copied().unwrap_or(tick);
            self.since.insert(nomination.cell, since);
            self.nominations.push((nomination.shrinkage * (1.0 + settings.ageing * (tick - since) as f32), nomination));
        }
    }

    /// Returns how many were evicted.
    pub fn rank(&mut self, settings: &Upkeep) -> usize {
        self.nominations.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cell.cmp(&b.1.cell)));
        let limit = if settings.queue_limit == 0 { usize::MAX } else { settings.queue_limit as usize };
        let evicted = self.nominations.drain(limit.min(self.nominations.len())..);
        evicted.filter_map(|(_, nomination)| self.since.remove(&nomination.cell)).count()
    }

    pub fn get(&self, place: usize) -> Option<Nomination> {
        self.nominations.get(place).map(|&(_, nomination)| nomination)
    }

    pub fn note_repair(&mut self, cell: u32, tick: u64) {
        self.since.remove(&cell);
        self.cooling.insert(cell);
        self.repairs.push_back((tick, cell));
    }
}
