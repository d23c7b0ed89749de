//! Lets portal graphs share the sectors of the chunks that their navs share. It only saves time and memory, and decides
//! no result.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

use super::sector::Sector;
use crate::world::nav::NavChunk;

/// The sectors without prices that some graph holds. A clone is the same cache.
#[derive(Clone, Debug, Default)]
pub(crate) struct SectorCache(Arc<Mutex<Entries>>);

#[derive(Debug, Default)]
struct Entries {
    /// By the chunk's address, which the first `Weak` keeps from being used again.
    by_chunk: FxHashMap<usize, (Weak<NavChunk>, Weak<Sector>)>,
    added_since_sweep: usize,
}

impl SectorCache {
    /// The sector of a chunk without prices.
    pub fn get_or_make(&self, chunk: &Arc<NavChunk>, make: impl FnOnce() -> Arc<Sector>) -> Arc<Sector> {
        let address = Arc::as_ptr(chunk).addr();
        let known = self.lock().by_chunk.get(&address).and_then(|(_, sector)| sector.upgrade());
        known.unwrap_or_else(|| {
            let sector = make();
            let entries = &mut *self.lock();
            entries.by_chunk.insert(address, (Arc::downgrade(chunk), Arc::downgrade(&sector)));
            entries.added_since_sweep += 1;
            // A dead entry holds on to its chunk's memory, so only a small part may be dead.
            if entries.added_since_sweep > entries.by_chunk.len() / 8 {
                entries.by_chunk.retain(|_, (chunk, sector)| chunk.strong_count() > 0 && sector.strong_count() > 0);
                entries.added_since_sweep = 0;
            }
            sector
        })
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
