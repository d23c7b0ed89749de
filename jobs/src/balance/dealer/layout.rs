//! A proposal of one worker for each bundle.

use std::cmp::Reverse;

use super::pins::Pin;
use super::world::{Item, World};
use crate::balance::fixed::Load;

#[derive(Clone)]
pub(super) struct Layout<'a> {
    pub world: &'a World<'a>,
    /// By bundle.
    pub worker_of: Vec<usize>,
    /// By bundle: why a deal may not move it.
    pub pins: Vec<Option<Pin>>,
    /// By worker: the bundle that it is set aside for.
    pub reserved_for: Vec<Option<usize>>,
}

impl<'a> Layout<'a> {
    /// Every bundle at home. One without a home is on the first worker until it is placed.
    pub fn new(world: &'a World<'a>) -> Self {
        Self {
            world,
            worker_of: world.bundles.iter().map(|bundle| bundle.home.unwrap_or(0)).collect(),
            pins: vec![None; world.bundles.len()],
            reserved_for: vec![None; world.workers.len()],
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
    pub fn loads(&self, counts: impl Fn(&Item<'_>) -> bool) -> Vec<Load> {
        let mut loads = vec![0; self.world.workers.len()];
        for item in self.world.items.iter().filter(|item| counts(item)) {
            loads[self.worker_of[item.bundle]] += item.cost;
        }
        loads
    }

    /// The pool's worker with the highest cost, then the highest utilisation.
    pub fn busiest(&self) -> usize {
        let loads = self.loads(|_| true);
        let business = |&worker: &usize| (loads[worker], self.world.workers[worker].utilisation(), Reverse(worker));
        self.pool().max_by_key(business).unwrap_or_default()
    }

    /// The busiest worker's cost.
    pub fn peak(&self) -> Load {
        self.loads(|_| true)[self.busiest()]
    }
}
