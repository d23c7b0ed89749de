//! The sectors without prices, one for each distinct chunk of all navs. It only saves time and memory, and decides no
//! result.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;

use super::sector::Sector;
use super::source::SectorSource;
use crate::rules::RoutingRules;
use crate::world::nav::NavChunk;

/// A clone is the same cache. All who use it must have the same moves and rules.
#[derive(Clone, Debug, Default)]
pub(crate) struct SectorCache(Arc<Mutex<Entries>>);

/// By the address of the chunk, which the `Weak` keeps from being used again.
type Entries = FxHashMap<usize, (Weak<NavChunk>, Arc<Sector>)>;

impl SectorCache {
    /// The sector of a source. One with prices is made anew.
    pub fn get(&self, source: &SectorSource, rules: &RoutingRules) -> Arc<Sector> {
        let make = || Arc::new(Sector::new(source.clone(), rules));
        if source.prices.is_some() {
            return make();
        }
        let address = Arc::as_ptr(&source.chunk).addr();
        let known = self.lock().get(&address).map(|(_, sector)| sector.clone());
        known.unwrap_or_else(|| {
            let entry = (Arc::downgrade(&source.chunk), make());
            self.lock().entry(address).or_insert(entry).1.clone()
        })
    }

    /// Drops the sectors whose chunk nothing else holds, and those that are not to be kept. Returns the bytes of the rest.
    pub fn retain(&self, is_kept: impl Fn(&Sector) -> bool) -> usize {
        let mut entries = self.lock();
        entries
            .retain(|_, (chunk, sector)| chunk.strong_count() > usize::from(sector.holds_chunk()) && is_kept(sector));
        entries.values().map(|(_, sector)| sector.bytes()).sum()
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
