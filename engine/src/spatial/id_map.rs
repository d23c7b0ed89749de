//! Finds a number by id.

use rustc_hash::FxHashMap;

use crate::prefetch::prefetch;

const PAGE_IDS: u32 = 64;
const ABSENT: u32 = u32::MAX;

/// Ids are handed out in turn and never again, so an array by id would grow with every projectile ever fired. This one
/// keeps only the pages with a live id, and finds them through a small table.
#[derive(Debug, Default)]
pub(super) struct IdMap {
    directory: FxHashMap<u32, u32>,
    /// Entries of the directory, by the low bits of their numbers. Pages in a row do not collide, so most are here.
    shortcuts: Vec<(u32, u32)>,
    pages: Vec<[u32; PAGE_IDS as usize]>,
    free_pages: Vec<u32>,
}

clone_by_field!(IdMap { directory, shortcuts, pages, free_pages });

impl IdMap {
    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        let page = self.page(id / PAGE_IDS)?;
        Some(self.pages[page as usize][(id % PAGE_IDS) as usize]).filter(|&value| value != ABSENT)
    }

    #[inline]
    pub fn insert(&mut self, id: u32, value: u32) {
        let page = self.page(id / PAGE_IDS).unwrap_or_else(|| self.add_page(id / PAGE_IDS));
        self.pages[page as usize][(id % PAGE_IDS) as usize] = value;
    }

    #[inline]
    pub fn prefetch(&self, id: u32) {
        self.page(id / PAGE_IDS).inspect(|&page| prefetch(&self.pages[page as usize][(id % PAGE_IDS) as usize]));
    }

    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let index = self.page(id / PAGE_IDS)?;
        let page = &mut self.pages[index as usize];
        let value = std::mem::replace(&mut page[(id % PAGE_IDS) as usize], ABSENT);
        if *page == [ABSENT; _] {
            self.directory.remove(&(id / PAGE_IDS));
            self.set_shortcut(id / PAGE_IDS, (ABSENT, 0));
            self.free_pages.push(index);
        }
        (value != ABSENT).then_some(value)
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
            self.pages.push([ABSENT; _]);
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
