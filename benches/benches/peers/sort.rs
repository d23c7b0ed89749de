//! The order of keys.
//!
//! The kernel gives the stable permutation. The peers sort pairs of a key and its index, in memory that they use again.
//! Filling that is timed, and taking the indices out is not. By key alone they need not keep equal keys in order, which
//! is less than the kernel does.

use std::mem;

use rdst::{RadixKey, RadixSort};
use throng_baselines::kernels::SortWorkload;
use throng_jobs::Work;
use throng_shaders::Compute;

use crate::race::Races;

/// A key above its index, for `rdst` to sort by the key's lowest `BYTES` bytes.
#[derive(Clone, Copy)]
struct ByKey<const BYTES: usize>(u64);

impl<const BYTES: usize> RadixKey for ByKey<BYTES> {
    const LEVELS: usize = BYTES;

    #[inline]
    fn get_level(&self, level: usize) -> u8 {
        (self.0 >> (32 + 8 * level)) as u8
    }
}

pub fn run(races: &mut Races) {
    for count in [100_000, 1_000_000] {
        race::<3>(races, format!("sort, {count} shuffled keys of 20 bits"), &SortWorkload::shuffled(count, 20));
        race::<3>(races, format!("sort, {count} drifted keys of 20 bits"), &SortWorkload::drifted(count, 20));
        race::<4>(races, format!("sort, {count} shuffled keys of 32 bits"), &SortWorkload::shuffled(count, 32));
    }
}

fn race<const BYTES: usize>(races: &mut Races, name: String, sort: &SortWorkload) {
    let (compute, executors, pool) = (Compute::cpu(), races.executors(), races.pool.clone());
    let pairs = || sort.keys().iter().zip(0..).map(|(&key, index)| u64::from(key) << 32 | index);
    let (mut words, mut keyed): (Vec<u64>, Vec<ByKey<BYTES>>) = (pairs().collect(), pairs().map(ByKey).collect());

    words.radix_sort_unstable();
    keyed.radix_sort_unstable();
    let order = compute.sort(sort.keys().to_vec()).finish(&executors[1].1).order;
    assert!(words.iter().map(|&word| word as u32).eq(order));
    assert!(keyed.iter().zip(&words).all(|(keyed, word)| keyed.0 >> 32 == word >> 32));

    let mut race = races.start(name);
    race.peer("sort_unstable", || refill(&mut words, pairs()).sort_unstable());
    race.peer("sort_unstable, by key alone", || refill(&mut words, pairs()).sort_unstable_by_key(|word| word >> 32));
    race.peer("rdst, 2 threads", || pool.install(|| refill(&mut words, pairs()).radix_sort_unstable()));
    race.peer("rdst, by key alone, 1 thread", || {
        let sorter = refill(&mut keyed, pairs().map(ByKey)).radix_sort_builder();
        sorter.with_parallel(false).with_single_threaded_tuner().sort();
    });
    race.peer("rdst, by key alone, 2 threads", || {
        pool.install(|| refill(&mut keyed, pairs().map(ByKey)).radix_sort_unstable());
    });
    let mut keys = sort.keys().to_vec();
    for (name, executor) in &executors {
        race.ours(name, || {
            let sorted = compute.sort(mem::take(&mut keys)).finish(executor);
            keys = sorted.keys;
            sorted.order
        });
    }
}

fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> &mut [T] {
    list.clear();
    list.extend(items);
    list
}
