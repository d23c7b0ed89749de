//! Finds a number by id.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::clone::clone_by_field;
use super::prefetch::prefetch;

const PAGE_IDS: u32 = 64;
const ABSENT: u32 = u32::MAX;

/// Ids are handed out in turn and never again, so an array by id would grow with every projectile ever fired. This one
/// keeps only the pages with a live id, and finds them through a small table.
#[derive(Debug, Default)]
pub(crate) struct IdMap {
    directory: FxHashMap<u32, u32>,
    /// Entries of the directory, by the low bits of their numbers. Pages in a row do not collide, so most are here.
    shortcuts: Vec<(u32, u32)>,
    pages: Vec<Page>,
    free_pages: Vec<u32>,
}

clone_by_field!(IdMap { directory, shortcuts, pages, free_pages });

/// Atomic so that a re-sort can write it from many threads.
#[derive(Debug)]
struct Page([AtomicU32; PAGE_IDS as usize]);

impl Clone for Page {
    fn clone(&self) -> Page {
        Page(self.0.each_ref().map(|cell| AtomicU32::new(cell.load(Relaxed))))
    }

    fn clone_from(&mut self, other: &Page) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own.get_mut() = other.load(Relaxed));
    }
}

impl IdMap {
    #[inline]
    pub fn get(&self, id: u32) -> Option<u32> {
        Some(self.cell(id)?.load(Relaxed)).filter(|&value| value != ABSENT)
    }

    #[inline]
    pub fn insert(&mut self, id: u32, value: u32) {
        let page = self.page(id / PAGE_IDS).unwrap_or_else(|| self.add_page(id / PAGE_IDS));
        *self.pages[page as usize].0[(id % PAGE_IDS) as usize].get_mut() = value;
    }

    /// Changes the value of an id that has one. Many threads may do so at once.
    #[inline]
    pub fn replace(&self, id: u32, value: u32) {
        self.cell(id).expect("the id has a value").store(value, Relaxed);
    }

    #[inline]
    pub fn prefetch(&self, id: u32) {
        self.cell(id).inspect(|&cell| prefetch(cell));
    }

    pub fn remove(&mut self, id: u32) -> Option<u32> {
        let index = self.page(id / PAGE_IDS)?;
        let page = &mut self.pages[index as usize].0;
        let value = std::mem::replace(page[(id % PAGE_IDS) as usize].get_mut(), ABSENT);
        if page.iter_mut().all(|cell| *cell.get_mut() == ABSENT) {
            self.directory.remove(&(id / PAGE_IDS));
            self.set_shortcut(id / PAGE_IDS, (ABSENT, 0));
            self.free_pages.push(index);
        }
        (value != ABSENT).then_some(value)
    }

    #[inline]
    fn cell(&self, id: u32) -> Option<&AtomicU32> {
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
            self.pages.push(Page([const { AtomicU32::new(ABSENT) }; _]));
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
