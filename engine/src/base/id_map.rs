//! Finds a value by the id of an agent or an entity. It only speeds things up: it cannot be iterated.
//!
//! Ids are handed out in turn and never again, so an array by id would grow with every projectile ever fired. This map
//! keeps only the pages of 64 ids that have a live one, and finds them through a direct-mapped cache of a hash table.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::clone::clone_by_field;
use super::prefetch::prefetch;

const PAGE_IDS: u32 = 64;
const ABSENT: u32 = u32::MAX;

/// Where an [`IdMap`] keeps the value of one id, if it has one.
pub(crate) trait IdCell: Sized {
    type Value: Copy;
    const EMPTY: Self;

    fn value(&self) -> Option<Self::Value>;
    fn set(&mut self, value: Self::Value);
}

/// A slot or a row, below `u32::MAX`. It is atomic so that a re-sort can write a map from many threads.
impl IdCell for AtomicU32 {
    type Value = u32;
    const EMPTY: AtomicU32 = AtomicU32::new(ABSENT);

    #[inline]
    fn value(&self) -> Option<u32> {
        Some(self.load(Relaxed)).filter(|&value| value != ABSENT)
    }

    #[inline]
    fn set(&mut self, value: u32) {
        *self.get_mut() = value;
    }
}

/// Any other value, such as the handle of a game's entity.
impl<T: Copy> IdCell for Option<T> {
    type Value = T;
    const EMPTY: Option<T> = None;

    #[inline]
    fn value(&self) -> Option<T> {
        *self
    }

    #[inline]
    fn set(&mut self, value: T) {
        *self = Some(value);
    }
}

#[derive(Debug)]
pub(crate) struct IdMap<C = AtomicU32> {
    /// By a page's number, which is `id / PAGE_IDS`, its index in `pages`.
    directory: FxHashMap<u32, u32>,
    /// Entries of the directory, by the low bits of their numbers. Pages in a row do not collide, so most are here.
    shortcuts: Vec<(u32, u32)>,
    pages: Vec<IdPage<C>>,
    free_pages: Vec<u32>,
}

clone_by_field!(IdMap { directory, shortcuts, pages, free_pages });

impl<C> Default for IdMap<C> {
    fn default() -> IdMap<C> {
        IdMap { directory: FxHashMap::default(), shortcuts: Vec::new(), pages: Vec::new(), free_pages: Vec::new() }
    }
}

#[derive(Debug)]
struct IdPage<C>([C; PAGE_IDS as usize]);

impl Clone for IdPage<AtomicU32> {
    fn clone(&self) -> Self {
        IdPage(self.0.each_ref().map(|cell| AtomicU32::new(cell.load(Relaxed))))
    }

    fn clone_from(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own.get_mut() = other.load(Relaxed));
    }
}

impl IdMap {
    /// Changes the value of an id that has one. Many threads may do so at once.
    #[inline]
    pub fn replace(&self, id: u32, value: u32) {
        self.cell(id).expect("the id has a value").store(value, Relaxed);
    }
}

impl<C: IdCell> IdMap<C> {
    #[inline]
    pub fn get(&self, id: u32) -> Option<C::Value> {
        self.cell(id)?.value()
    }

    /// Like [`get`](Self::get), for a series of ids that mostly ascend: it finds a page once for all the ids in it.
    #[inline]
    pub fn cursor(&self) -> impl FnMut(u32) -> Option<C::Value> {
        let (mut number, mut page) = (ABSENT, None);
        move |id| {
            if id / PAGE_IDS != number {
                number = id / PAGE_IDS;
                page = self.page(number).map(|index| &self.pages[index as usize].0);
            }
            page?[(id % PAGE_IDS) as usize].value()
        }
    }

    #[inline]
    pub fn insert(&mut self, id: u32, value: C::Value) {
        let page = self.page(id / PAGE_IDS).unwrap_or_else(|| self.add_page(id / PAGE_IDS));
        self.pages[page as usize].0[(id % PAGE_IDS) as usize].set(value);
    }

    #[inline]
    pub fn prefetch(&self, id: u32) {
        self.cell(id).inspect(|&cell| prefetch(cell));
    }

    pub fn remove(&mut self, id: u32) -> Option<C::Value> {
        let index = self.page(id / PAGE_IDS)?;
        let page = &mut self.pages[index as usize].0;
        let value = std::mem::replace(&mut page[(id % PAGE_IDS) as usize], C::EMPTY).value();
        if page.iter().all(|cell| cell.value().is_none()) {
            self.directory.remove(&(id / PAGE_IDS));
            self.set_shortcut(id / PAGE_IDS, (ABSENT, 0));
            self.free_pages.push(index);
        }
        value
    }

    /// Counts the ids that have a value, by looking at every page.
    pub fn count(&self) -> usize {
        self.pages.iter().flat_map(|page| &page.0).filter(|cell| cell.value().is_some()).count()
    }

    #[inline]
    fn cell(&self, id: u32) -> Option<&C> {
        self.page(id / PAGE_IDS).map(|page| &self.pages[page as usize].0[(id % PAGE_IDS) as usize])
    }

    #[inline]
    fn page(&self, number: u32) -> Option<u32> {
        match self.shortcuts.get(number as usize & self.shortcuts.len().wrapping_sub(1)) {
            Some(&(other, page)) if other == number => Some(page),
            _ => self.directory.get(&number).copied(),
        }
    }

    fn set_shortcut(&mut self, number: u32, entry: (u32, u32)) {
        let index = number as usize & (self.shortcuts.len() - 1);
        self.shortcuts[index] = entry;
    }

    #[cold]
    fn add_page(&mut self, number: u32) -> u32 {
        let page = self.free_pages.pop().unwrap_or_else(|| {
            self.pages.push(IdPage([const { C::EMPTY }; _]));
            self.pages.len() as u32 - 1
        });
        self.directory.insert(number, page);
        if self.shortcuts.len() < 2 * self.directory.len() {
            self.shortcuts = vec![(ABSENT, 0); (2 * self.directory.len()).next_power_of_two()];
            self.directory.clone().into_iter().for_each(|entry| self.set_shortcut(entry.0, entry));
        }
        self.set_shortcut(number, (number, page));
        page
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use proptest::prelude::*;

    use super::*;

    fn assert_like_a_tree<C: IdCell<Value = u32>>(changes: &[(u32, Option<u32>)]) {
        let (mut map, mut tree) = (IdMap::<C>::default(), BTreeMap::new());
        for &(id, value) in changes {
            match value {
                Some(value) => {
                    map.insert(id, value);
                    tree.insert(id, value);
                }
                None => assert_eq!(map.remove(id), tree.remove(&id)),
            }
            let mut cursor = map.cursor();
            assert!(changes.iter().all(|&(id, _)| [map.get(id), cursor(id)] == [tree.get(&id).copied(); 2]));
            let live_pages: BTreeSet<_> = tree.keys().map(|id| id / PAGE_IDS).collect();
            assert_eq!(map.pages.len() - map.free_pages.len(), live_pages.len());
        }
    }

    /// Few pages, of which many share a shortcut, and the last id of all.
    fn id() -> impl Strategy<Value = u32> {
        (0..3_u32, 0..3_u32, 0..2_u32).prop_map(|(far, near, own)| (far << 20 | near << 6 | own).wrapping_sub(1))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn both_cells_agree_with_a_tree(changes in prop::collection::vec((id(), prop::option::weighted(0.5, 0..9_u32)), 0..60)) {
            assert_like_a_tree::<AtomicU32>(&changes);
            assert_like_a_tree::<Option<u32>>(&changes);
        }
    }
}
