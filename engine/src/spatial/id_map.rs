//! Finds a number by id.

use rustc_hash::FxHashMap;

const PAGE_IDS: u32 = 64;
const ABSENT: u32 = u32::MAX;

/// Ids are handed out in turn and never again, so an array by id would grow with every projectile ever fired. This one
/// keeps only the pages with a live id, and finds them through a table that is small enough to stay in the cache.
#[derive(Debug, Default)]
pub(super) struct IdMap {
    directory: FxHashMap<u32, u32>,
    pages: Vec<[u32; PAGE_IDS as usize]>,
    free_pages: Vec<u32>,
}

clone_by_field!(IdMap { directory, pages, free_pages });

impl IdMap {
    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        let page = *self.directory.get(&(id / PAGE_IDS))?;
        Some(self.pages[page as usize][(id % PAGE_IDS) as usize]).filter(|&value| value != ABSENT)
    }

    #[inline]
    pub fn insert(&mut self, id: u32, value: u32) {
        let page = self.directory.get(&(id / PAGE_IDS)).copied().unwrap_or_else(|| self.add_page(id / PAGE_IDS));
        self.pages[page as usize][(id % PAGE_IDS) as usize] = value;
    }

    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let index = *self.directory.get(&(id / PAGE_IDS))?;
        let page = &mut self.pages[index as usize];
        let value = std::mem::replace(&mut page[(id % PAGE_IDS) as usize], ABSENT);
        if *page == [ABSENT; _] {
            self.directory.remove(&(id / PAGE_IDS));
            self.free_pages.push(index);
        }
        (value != ABSENT).then_some(value)
    }

    #[cold]
    fn add_page(&mut self, number: u32) -> u32 {
        let page = self.free_pages.pop().unwrap_or_else(|| {
            self.pages.push([ABSENT; _]);
            self.pages.len() as u32 - 1
        });
        self.directory.insert(number, page);
        page
    }
}
