//! Who stands on each tile, and the traffic that it has seen.
//!
//! Many threads read and write the board in one tick, never the same tile at once: movement arranges that. The cells
//! are relaxed atomics only so that this needs no `unsafe`; they compile to plain loads and stores.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::Executor;
use throng_shaders::congestion::{COUNTER_BITS, Traffic};

use super::Slot;
use crate::codec::{Decoded, Reader, Writer};
use crate::direction::{Dir, Dirs, Moves};
use crate::grid::{BitRows, CHUNK_SIDE, CHUNK_TILES, Grid, SIDE, Spot};
use crate::prefetch::{prefetch, prefetch_all};

const VACANT: u32 = u32::MAX;

#[derive(Debug)]
struct Page {
    occupants: [AtomicU32; CHUNK_TILES],
    traffic: [AtomicU32; CHUNK_TILES],
}

/// A chunk takes no memory until somebody enters it.
#[derive(Debug)]
pub(crate) struct Board {
    pages: Vec<OnceLock<Box<Page>>>,
}

impl Board {
    /// The counter of agents that wanted to move and did not. The four before it are the straight headings.
    pub const STALLS: usize = 4;

    pub fn new(chunk_count: usize) -> Board {
        Board { pages: (0..chunk_count).map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    pub fn get(&self, spot: Spot) -> Option<Slot> {
        let occupant = self.pages[spot.chunk()].get()?.occupants[spot.local()].load(Relaxed);
        (occupant != VACANT).then_some(Slot(occupant))
    }

    #[inline]
    pub fn set(&self, spot: Spot, occupant: Option<Slot>) {
        self.page(spot).occupants[spot.local()].store(occupant.map_or(VACANT, |slot| slot.0), Relaxed);
    }

    /// Those of `dirs` in which the tile beside `spot` is vacant. They must lead to tiles of the world.
    #[inline(always)]
    pub fn vacant_beside(&self, grid: &Grid, spot: Spot, dirs: Dirs) -> Dirs {
        let Some(page) = self.pages[spot.chunk()].get().filter(|_| spot.edges() == 0) else {
            return dirs.iter().filter(|&dir| self.get(grid.step(spot, dir)).is_none()).collect();
        };
        let mut vacant = 0;
        for first in [0, 4] {
            if first == 0 || grid.moves == Moves::Eight {
                for index in first..first + 4 {
                    let (dx, dy) = Dir::new(index).offset();
                    let local = spot.local().wrapping_add_signed((dy * SIDE + dx) as isize) % CHUNK_TILES;
                    vacant |= u8::from(page.occupants[local].load(Relaxed) == VACANT) << index;
                }
            }
        }
        dirs & Dirs(vacant)
    }

    pub fn prefetch_chunk(&self, chunk: usize) {
        self.pages[chunk].get().inspect(|page| prefetch_all(&page.occupants));
    }

    #[inline]
    pub fn prefetch(&self, spot: Spot) {
        self.pages.get(spot.chunk()).and_then(OnceLock::get).inspect(|page| prefetch(&page.occupants[spot.local()]));
    }

    #[inline]
    pub fn prefetch_traffic(&self, spot: Spot) {
        self.pages[spot.chunk()].get().inspect(|page| prefetch(&page.traffic[spot.local()]));
    }

    /// Adds to one of a tile's traffic counters, as far as it goes.
    #[inline]
    pub fn count(&self, spot: Spot, counter: usize, amount: u32) {
        let (cell, shift, full) =
            (&self.page(spot).traffic[spot.local()], counter as u32 * COUNTER_BITS, (1 << COUNTER_BITS) - 1);
        let counters = cell.load(Relaxed);
        cell.store(counters + (amount.min(full - (counters >> shift & full)) << shift), Relaxed);
    }

    /// The chunks that were ever entered, in order.
    pub fn entered(&self) -> impl Iterator<Item = usize> {
        (0..self.pages.len()).filter(|&chunk| self.is_entered(chunk))
    }

    /// Moves a chunk's counters into `traffic`, and starts them afresh.
    pub fn take_traffic(&self, chunk: usize, traffic: &mut Traffic) {
        let cells = self.pages[chunk].get().into_iter().flat_map(|page| &page.traffic);
        for (counters, cell) in traffic.iter_mut().zip(cells) {
            *counters = cell.load(Relaxed);
            cell.store(0, Relaxed);
        }
    }

    pub fn occupied(&self, chunk: usize) -> BitRows {
        let Some(page) = self.pages[chunk].get() else { return BitRows::default() };
        let is_occupied = |local: usize| u32::from(page.occupants[local].load(Relaxed) != VACANT);
        std::array::from_fn(|y| (0..CHUNK_SIDE).fold(0, |row, x| row | is_occupied(y * CHUNK_SIDE + x) << x))
    }

    /// Allocates only for chunks that this board has not entered.
    pub fn copy_from(&mut self, other: &Board, executor: &Executor) {
        self.pages.resize_with(other.pages.len(), OnceLock::new);
        executor.for_each(&mut self.pages, |chunk, page| {
            let Some(source) = other.pages[chunk].get() else { return drop(page.take()) };
            let page = page.get_or_init(Page::new);
            copy_cells(&source.occupants, &page.occupants);
            copy_cells(&source.traffic, &page.traffic);
        });
    }

    /// Writes the traffic. The occupants follow from the agents.
    pub fn write(&self, out: &mut Writer) {
        out.put(&self.entered().collect::<Vec<_>>());
        for page in self.pages.iter().filter_map(OnceLock::get) {
            out.raw(&page.traffic.each_ref().map(|cell| cell.load(Relaxed)));
        }
    }

    pub fn read(input: &mut Reader<'_>, grid: &Grid) -> Decoded<Board> {
        let board = Board::new(grid.chunk_count());
        for chunk in input.chunks(grid)? {
            let traffic: Traffic = input.raw()?;
            copy_cells(&traffic.map(AtomicU32::new), &board.page(Spot::new(chunk, 0)).traffic);
        }
        Ok(board)
    }

    pub fn is_entered(&self, chunk: usize) -> bool {
        self.pages[chunk].get().is_some()
    }

    #[inline]
    fn page(&self, spot: Spot) -> &Page {
        self.pages[spot.chunk()].get_or_init(Page::new)
    }
}

impl Page {
    fn new() -> Box<Page> {
        Box::new(Page {
            occupants: [const { AtomicU32::new(VACANT) }; CHUNK_TILES],
            traffic: [const { AtomicU32::new(0) }; CHUNK_TILES],
        })
    }
}

pub(super) fn copy_cells(source: &[AtomicU32], target: &[AtomicU32]) {
    source.iter().zip(target).for_each(|(source, target)| target.store(source.load(Relaxed), Relaxed));
}
