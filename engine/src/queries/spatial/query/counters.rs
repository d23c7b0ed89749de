//! Counts the work of queries, which any number of threads make at once.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

const SHARDS: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::queries::spatial) struct QueryCounts {
    pub tested: u64,
    pub hits: u64,
}

/// Threads count on cache lines of their own, as far as there are enough.
#[derive(Debug, Default)]
pub(in crate::queries::spatial) struct QueryCounters(Box<[Shard; SHARDS]>);

#[derive(Debug, Default)]
#[repr(align(64))]
struct Shard {
    tested: AtomicU64,
    hits: AtomicU64,
}

impl QueryCounters {
    pub fn add(&self, counts: QueryCounts) {
        static THREAD_COUNT: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static SHARD: usize = THREAD_COUNT.fetch_add(1, Relaxed) % SHARDS);
        let shard = &self.0[SHARD.with(|&shard| shard)];
        shard.tested.fetch_add(counts.tested, Relaxed);
        shard.hits.fetch_add(counts.hits, Relaxed);
    }

    pub fn total(&self) -> QueryCounts {
        let sum = |count: fn(&Shard) -> &AtomicU64| self.0.iter().map(|shard| count(shard).load(Relaxed)).sum();
        QueryCounts { tested: sum(|shard| &shard.tested), hits: sum(|shard| &shard.hits) }
    }
}
