//! A proposal of one worker for each bundle.

use std::cmp::Reverse;

use super::indexed::IndexedSituation;
use super::item::PricedItem;
use crate::balance::fixed::Load;

/// Why a deal may not move a bundle.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pin {
    Dedicated,
    /// This item is held.
    Held(usize),
    /// A player is near a border of this item.
    Spared(usize),
}

impl Pin {
    pub fn spared_item(self) -> Option<usize> {
        if let Self::Spared(item) = self { Some(item) } else { None }
    }
}

#[derive(Clone)]
pub(super) struct Allocation<'a> {
    pub indexed: &'a IndexedSituation<'a>,
    /// By bundle.
    pub worker_of: Vec<usize>,
    /// By bundle: why a deal may not move it.
    pub pins: Vec<Option<Pin>>,
    /// By worker: the bundle that it is set aside for.
    pub reserved_for: Vec<Option<usize>>,
}

impl<'a> Allocation<'a> {
    /// Every bundle at home. One without a home is on the first worker until it is placed.
    pub fn new(indexed: &'a IndexedSituation<'a>) -> Self {
        Self {
            indexed,
            worker_of: indexed.bundles.iter().map(|bundle| bundle.home.unwrap_or(0)).collect(),
            pins: vec![None; indexed.bundles.len()],
            reserved_for: vec![None; indexed.workers.len()],
        }
    }

    /// The workers that share the load, which is those not set aside.
    pub fn pool(&self) -> impl Iterator<Item = usize> {
        (0..self.reserved_for.len()).filter(|&worker| self.reserved_for[worker].is_none())
    }

    /// The bundles that a deal may move, in the order of the curve.
    pub fn unpinned(&self) -> impl Iterator<Item = usize> {
        (0..self.pins.len()).filter(|&bundle| self.pins[bundle].is_none())
    }

    /// Each worker's cost, over the items that count.
    pub fn loads(&self, counts: impl Fn(&PricedItem<'_>) -> bool) -> Vec<Load> {
        let mut loads = vec![0; self.indexed.workers.len()];
        for item in self.indexed.items.iter().filter(|item| counts(item)) {
            loads[self.worker_of[item.bundle]] += item.cost;
        }
        loads
    }

    /// The pool's worker with the highest cost, then the highest utilisation.
    pub fn busiest(&self) -> usize {
        let loads = self.loads(|_| true);
        let busyness = |&worker: &usize| (loads[worker], self.indexed.workers[worker].utilisation(), Reverse(worker));
        self.pool().max_by_key(busyness).unwrap_or_default()
    }

    /// The busiest worker's cost.
    pub fn peak(&self) -> Load {
        self.loads(|_| true)[self.busiest()]
    }
}
