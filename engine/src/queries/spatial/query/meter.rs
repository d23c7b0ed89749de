//! Counts the work of queries, which any number of threads make at once.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

const SHARDS: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::queries::spatial) struct Tally {
    pub tested: u64,
    pub hits: u64,
}

/// Threads count on cache lines of their own, as far as there are enough.
#[derive(Debug, Default)]
pub(in crate::queries::spatial) struct Meter(Box<[Shard; SHARDS]>);

#[derive(Debug, Default)]
#[repr(align(64))]
struct Shard {
    tested: AtomicU64,
    hits: AtomicU64,
}

impl Meter {
    pub fn add(&self, tally: Tally) {
        static THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHARD: usize = THREAD_COUNT.fetch_add(1, Relaxed) % SHARDS);
        let shard = &self.0[SHARD.with(|&shard| shard)];
        shard.tested.fetch_add(tally.tested, Relaxed);
        shard.hits.fetch_add(tally.hits, Relaxed);
    }

    pub fn total(&self) -> Tally {
        let sum = |count: fn(&Shard) -> &AtomicU64| self.0.iter().map(|shard| count(shard).load(Relaxed)).sum();
        Tally { tested: sum(|shard| &shard.tested), hits: sum(|shard| &shard.hits) }
    }
}
