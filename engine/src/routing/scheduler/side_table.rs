//! Values that the scheduler keeps for the keys of a slab that it does not own. It only stores, and decides no result.

use crate::base::cow::{Shared, SlabKey};

const PAGE_SLOTS: usize = 64;

/// Each value is with the key that it was set for.
type SidePage<Tag, V> = [Option<(SlabKey<Tag>, V)>; PAGE_SLOTS];

/// Every key has a value, which is the default until it is set. Nothing need be removed: a key that takes over the slot
/// of a dropped one starts with the default again. A snapshot shares the pages, as it does the slab's.
#[derive(Clone, Debug)]
pub(super) struct SideTable<Tag, V> {
    pages: Vec<Shared<SidePage<Tag, V>>>,
}

impl<Tag: Copy + Eq, V: Clone + Default + Eq> SideTable<Tag, V> {
    #[inline]
    pub fn get(&self, key: SlabKey<Tag>) -> V {
        let (page, slot) = position(key);
        let held = self.pages.get(page).and_then(|page| page[slot].as_ref());
        held.filter(|(owner, _)| *owner == key).map_or_else(V::default, |(_, value)| value.clone())
    }

    /// Copies no page if the value stays. Unless `value` is the default, `key` must be in the slab, or it would
    /// displace its successor's value.
    #[inline]
    pub fn set(&mut self, key: SlabKey<Tag>, value: V) {
        if self.get(key) != value {
            let (page, slot) = position(key);
            self.pages.resize_with(self.pages.len().max(page + 1), || Shared::new([const { None }; PAGE_SLOTS]));
            self.pages[page][slot] = Some((key, value));
        }
    }
}

#[inline]
fn position<Tag>(key: SlabKey<Tag>) -> (usize, usize) {
    let number = SlabKey::number(Some(key)) as usize;
    (number / PAGE_SLOTS, number % PAGE_SLOTS)
}

impl<Tag, V> Default for SideTable<Tag, V> {
    fn default() -> SideTable<Tag, V> {
        SideTable { pages: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::cow::Slab;
    use crate::routing::keys::RouteTag;

    #[test]
    fn a_reused_slot_starts_with_the_default_and_a_clone_keeps_its_values() {
        let (mut slab, mut table) = (Slab::<RouteTag, ()>::default(), SideTable::default());
        let keys: Vec<_> = (0..200).map(|_| slab.insert(())).collect();
        (1_u8..=200).zip(&keys).for_each(|(value, &key)| table.set(key, value));
        let before = table.clone();

        slab.remove(keys[70]);
        let successor = slab.insert(());
        assert_eq!(table.get(successor), 0);
        table.set(successor, 255);
        table.set(keys[70], 0);
        assert_eq!((table.get(successor), table.get(keys[70]), table.get(keys[71])), (255, 0, 72));
        assert!(keys.iter().map(|&key| before.get(key)).eq(1..=200));
    }
}
