//! A hash map in shards, each shared on its own.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Shared;
use crate::base::hash;

/// The shards double when they hold more entries than this on average.
const SHARD_ENTRIES: usize = 32;

#[derive(Clone, Debug)]
pub(crate) struct SharedMap<K, V> {
    /// A power of two of them.
    shards: Shared<Vec<Shared<FxHashMap<K, V>>>>,
    len: usize,
}

impl<K: Clone + Eq + Hash, V: Clone> SharedMap<K, V> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, key: &K) -> Option<&V> {
        self.shards[self.shard(key)].get(key)
    }

    pub fn contains_key(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.shard_with(key)?.get_mut(key)
    }

    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if self.len >= self.shards.len() * SHARD_ENTRIES {
            self.split();
        }
        let shard = self.shard(&key);
        let before = self.shards[shard].insert(key, value);
        self.len += usize::from(before.is_none());
        before
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        if !self.contains_key(&key) {
            self.insert(key.clone(), V::default());
        }
        self.get_mut(&key).expect("it was just added")
    }

    pub fn remove(&mut self, key: &K) -> Option<V> {
        let removed = self.shard_with(key)?.remove(key);
        self.len -= 1;
        removed
    }

    /// The order differs between platforms, so no result may depend on it.
    pub fn unordered(&self) -> impl Iterator<Item = (&K, &V)> {
        self.shards.iter().flat_map(|shard| shard.iter())
    }

    pub fn sorted(&self) -> Vec<(&K, &V)>
    where
        K: Ord,
    {
        let mut entries: Vec<_> = self.unordered().collect();
        entries.sort_unstable_by_key(|&(key, _)| key);
        entries
    }

    /// The shard that has `key`. It reads before it borrows mutably, which would copy a shard that a snapshot shares.
    fn shard_with(&mut self, key: &K) -> Option<&mut FxHashMap<K, V>> {
        let shard = self.shard(key);
        self.shards[shard].contains_key(key).then(|| &mut *self.shards[shard])
    }

    /// The hash is mixed again, or all keys of a shard would agree in the bits that its own table uses.
    fn shard(&self, key: &K) -> usize {
        hash::mix(FxBuildHasher.hash_one(key)) as usize & (self.shards.len() - 1)
    }

    fn split(&mut self) {
        let doubled = (0..2 * self.shards.len()).map(|_| Shared::default()).collect();
        let old = std::mem::replace(&mut *self.shards, doubled);
        for mut shard in old {
            for (key, value) in shard.drain() {
                let shard = self.shard(&key);
                self.shards[shard].insert(key, value);
            }
        }
    }
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> SharedMap<K, V> {
        SharedMap { shards: Shared::new(vec![Shared::default()]), len: 0 }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_clone_keeps_what_it_had(steps in prop::collection::vec((0..300_u16, 0..8_u8), 0..900)) {
            let (mut map, mut model, mut clones) = (SharedMap::default(), BTreeMap::new(), Vec::new());
            for (key, action) in steps {
                match action {
                    0 => prop_assert_eq!(map.remove(&key), model.remove(&key)),
                    1 if key < 30 => clones.push((map.clone(), model.clone())),
                    2 => {
                        *map.get_or_default(key) ^= 1;
                        *model.entry(key).or_default() ^= 1;
                    }
                    value => prop_assert_eq!(map.insert(key, value), model.insert(key, value)),
                }
            }
            for (map, model) in clones.into_iter().chain([(map, model)]) {
                prop_assert_eq!((map.len(), map.sorted()), (model.len(), model.iter().collect()));
            }
        }
    }
}
