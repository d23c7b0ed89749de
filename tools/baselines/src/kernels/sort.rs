//! The stable order of keys.

use std::time::Duration;

use throng_jobs::{Executor, Work};
use throng_primitives::random::Lcg;
use throng_shaders::Compute;
use throng_shaders::sort::reference;

use super::{Workload, hash, time};

/// A sort of keys into a permutation.
#[derive(Debug)]
pub struct SortWorkload {
    keys: Vec<u32>,
    key_bits: u32,
}

impl SortWorkload {
    /// Keys at random, of 1 to 32 bits. The tiles of a world of 1024² take 20.
    pub fn shuffled(count: usize, key_bits: u32) -> SortWorkload {
        let mut random = Lcg::new(1);
        SortWorkload { keys: (0..count).map(|_| random.next_u32() >> (u32::BITS - key_bits)).collect(), key_bits }
    }

    /// Keys that were in order until their lowest eight bits changed, as when agents have walked since the last sort.
    pub fn drifted(count: usize, key_bits: u32) -> SortWorkload {
        let (mut sort, mut random) = (SortWorkload::shuffled(count, key_bits), Lcg::new(2));
        sort.keys.sort_unstable();
        sort.keys.iter_mut().for_each(|key| *key ^= random.below(256) as u32);
        sort
    }

    /// The kernel's input.
    pub fn keys(&self) -> &[u32] {
        &self.keys
    }

    fn order(&self, compute: &Compute, executor: &Executor) -> Vec<u32> {
        compute.sort(self.keys.clone()).finish(executor).order
    }
}

impl Workload for SortWorkload {
    fn input(&self) -> String {
        format!("{} keys of {} bits", self.keys.len(), self.key_bits)
    }

    fn plain_method(&self) -> &'static str {
        "sort_unstable of key and index"
    }

    fn bytes_moved(&self) -> usize {
        2 * size_of_val(self.keys.as_slice())
    }

    fn time(&mut self, compute: &Compute, executor: &Executor) -> Duration {
        time(|| {
            let sorted = compute.sort(std::mem::take(&mut self.keys)).finish(executor);
            self.keys = sorted.keys;
            sorted.order
        })
    }

    fn time_plain(&mut self) -> Duration {
        time(|| reference::order(&self.keys))
    }

    fn hash(&self, compute: &Compute, executor: &Executor) -> u64 {
        hash(self.order(compute, executor))
    }

    fn agrees_with_plain(&self, compute: &Compute, executor: &Executor) -> bool {
        self.order(compute, executor) == reference::order(&self.keys)
    }
}
