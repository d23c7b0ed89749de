//! The cells that wait for repair.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Upkeep;

/// A cell that needs repair.
#[derive(Clone, Copy, Debug)]
pub(super) struct RepairRequest {
    pub cell: u32,
    /// By how much the extents of the clusters to be sorted are expected to fall, in all.
    pub shrinkage: f32,
    pub entity_count: usize,
    pub is_critical: bool,
}

/// Repairs are requested afresh in each tick, so a cell that has mended or emptied by itself drops out.
#[derive(Debug, Default)]
pub(super) struct RepairQueue {
    /// With their ranks, the highest first once they are ranked.
    requests: Vec<(f32, RepairRequest)>,
    /// By cell, the tick in which it entered the queue.
    since: FxHashMap<u32, u64>,
    /// The same as of the tick before.
    earlier: FxHashMap<u32, u64>,
    /// The cells that are cooling down, and the ticks of their repairs in order.
    cooling: FxHashSet<u32>,
    repairs: VecDeque<(u64, u32)>,
}

impl RepairQueue {
    pub fn len(&self) -> usize {
        self.since.len()
    }

    pub fn begin(&mut self, tick: u64, settings: &Upkeep) {
        self.requests.clear();
        std::mem::swap(&mut self.since, &mut self.earlier);
        self.since.clear();
        while let Some((_, cell)) = self.repairs.pop_front_if(|(at, _)| tick - *at > settings.cooldown_ticks.into()) {
            self.cooling.remove(&cell);
        }
    }

    pub fn request(&mut self, request: RepairRequest, tick: u64, settings: &Upkeep) {
        if !self.cooling.contains(&request.cell) {
            let since = self.earlier.get(&request.cell).copied().unwrap_or(tick);
            self.since.insert(request.cell, since);
            self.requests.push((request.shrinkage * (1.0 + settings.ageing * (tick - since) as f32), request));
        }
    }

    /// Returns how many were evicted.
    pub fn rank(&mut self, settings: &Upkeep) -> usize {
        self.requests.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cell.cmp(&b.1.cell)));
        let limit = if settings.queue_limit == 0 { usize::MAX } else { settings.queue_limit as usize };
        let evicted = self.requests.drain(limit.min(self.requests.len())..);
        evicted.filter_map(|(_, request)| self.since.remove(&request.cell)).count()
    }

    pub fn get(&self, place: usize) -> Option<RepairRequest> {
        self.requests.get(place).map(|&(_, request)| request)
    }

    pub fn note_repair(&mut self, cell: u32, tick: u64) {
        self.since.remove(&cell);
        self.cooling.insert(cell);
        self.repairs.push_back((tick, cell));
    }
}
