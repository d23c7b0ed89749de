//! Who stands on each tile, and the traffic that it has seen.
//!
//! Many threads read and write the board in one tick, never the same chunk at once: movement arranges that. The cells
//! are relaxed atomics only so that this needs no `unsafe`; they compile to plain loads and stores.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::Executor;
use throng_shaders::congestion::{COUNTER_BITS, Traffic};

use super::chunk::copy_cells;
use super::{Neighbourhood, OccupancyChunk};
use crate::base::codec::{Decoded, Reader, Writer};
use crate::base::direction::Dirs;
use crate::base::grid::{BitRows, CHUNK_TILES, Grid, TileIndex};
use crate::base::prefetch::prefetch;
use crate::base::slot::Slot;

#[derive(Debug)]
#[repr(C, align(64))]
struct Page {
    occupancy_chunk: OccupancyChunk,
    traffic: [AtomicU32; CHUNK_TILES],
}

/// A chunk takes no memory until somebody enters it.
#[derive(Debug)]
pub(crate) struct OccupancyGrid {
    pages: Vec<OnceLock<Box<Page>>>,
}

impl OccupancyGrid {
    /// The counter of agents that wanted to move and did not. The four before it are the straight headings.
    pub const STALLS: usize = 4;

    pub fn new(chunk_count: usize) -> OccupancyGrid {
        OccupancyGrid { pages: (0..chunk_count).map(|_| OnceLock::new()).collect() }
    }

    #[inline(always)]
    pub fn get(&self, tile_index: TileIndex) -> Option<Slot> {
        self.chunk(tile_index.chunk())
            .filter(|occupancy_chunk| occupancy_chunk.is_occupied(tile_index))
            .map(|occupancy_chunk| occupancy_chunk.occupant(tile_index))
    }

    #[inline(always)]
    pub fn set(&self, tile_index: TileIndex, occupant: Option<Slot>) {
        match occupant {
            Some(slot) => self.enter(tile_index.chunk()).occupy(tile_index, slot),
            None => self.enter(tile_index.chunk()).vacate(tile_index),
        }
    }

    /// A chunk's plot, if anybody has entered it.
    #[inline(always)]
    pub fn chunk(&self, chunk: usize) -> Option<&OccupancyChunk> {
        self.pages[chunk].get().map(|page| &page.occupancy_chunk)
    }

    #[inline(always)]
    pub fn enter(&self, chunk: usize) -> &OccupancyChunk {
        &self.page(chunk).occupancy_chunk
    }

    /// What lies around `tile_index`, which is on `occupancy_chunk`. It holds for `steps`, which must lead to tiles of the world.
    #[inline(always)]
    pub fn neighbourhood(
        &self,
        grid: &Grid,
        occupancy_chunk: &OccupancyChunk,
        tile_index: TileIndex,
        steps: Dirs,
    ) -> Neighbourhood {
        /// By [`TileIndex::edges`], the directions that leave the chunk.
        const OUTWARD: [Dirs; 16] = {
            let (mut table, mut edges) = ([Dirs::NONE; 16], 0);
            while edges < 16 {
                table[edges as usize] = Dirs(edges | (edges | edges >> 1 | edges << 3) << 4);
                edges += 1;
            }
            table
        };
        let (mut neighbourhood, outward) =
            (occupancy_chunk.neighbourhood(tile_index), steps & const { &OUTWARD }[tile_index.edges()]);
        for dir in outward.iter() {
            let next = grid.step(tile_index, dir);
            let (is_occupied, is_reserved) =
                self.chunk(next.chunk()).map_or((false, false), |it| (it.is_occupied(next), it.is_reserved(next)));
            neighbourhood.occupied = neighbourhood.occupied.without(dir) | Dirs(u8::from(is_occupied) << dir.index());
            neighbourhood.reserved = neighbourhood.reserved.without(dir) | Dirs(u8::from(is_reserved) << dir.index());
        }
        neighbourhood
    }

    /// Leaves no tile reserved.
    pub fn release_all(&mut self, executor: &Executor) {
        executor.for_each(&mut self.pages, |_, page| {
            page.get_mut().into_iter().for_each(|page| page.occupancy_chunk.release_all())
        });
    }

    #[inline]
    pub fn prefetch_traffic(&self, tile_index: TileIndex) {
        self.pages[tile_index.chunk()].get().inspect(|page| prefetch(&page.traffic[tile_index.local()]));
    }

    /// Adds to one of a tile's traffic counters, as far as it goes.
    #[inline]
    pub fn count(&self, tile_index: TileIndex, counter: usize, amount: u32) {
        let (cell, shift, full) = (
            &self.page(tile_index.chunk()).traffic[tile_index.local()],
            counter as u32 * COUNTER_BITS,
            (1 << COUNTER_BITS) - 1,
        );
        let counters = cell.load(Relaxed);
        cell.store(counters + (amount.min(full - (counters >> shift & full)) << shift), Relaxed);
    }

    /// The chunks that were ever entered, in order.
    pub fn entered(&self) -> impl Iterator<Item = usize> {
        (0..self.pages.len()).filter(|&chunk| self.is_entered(chunk))
    }

    /// Takes the counters of these chunks, and starts them afresh. It borrows mutably so that a job that calls it must
    /// declare a write.
    pub fn take_traffic(&mut self, chunks: &[usize], executor: &Executor) -> Vec<Traffic> {
        let mut all: Vec<Traffic> = bytemuck::zeroed_vec(chunks.len());
        executor.for_each(&mut all, |index, traffic| {
            let cells = self.pages[chunks[index]].get().into_iter().flat_map(|page| &page.traffic);
            for (counters, cell) in traffic.iter_mut().zip(cells) {
                *counters = cell.load(Relaxed);
                cell.store(0, Relaxed);
            }
        });
        all
    }

    pub fn clear_traffic(&mut self) {
        let pages = self.pages.iter_mut().filter_map(OnceLock::get_mut);
        pages.flat_map(|page| &mut page.traffic).for_each(|cell| *cell.get_mut() = 0);
    }

    pub fn occupied(&self, chunk: usize) -> BitRows {
        self.chunk(chunk).map_or(BitRows::default(), |occupancy_chunk| occupancy_chunk.rows().map(|row| row.occupied))
    }

    /// Allocates only for chunks that this board has not entered.
    pub fn copy_from(&mut self, other: &OccupancyGrid, executor: &Executor) {
        self.pages.resize_with(other.pages.len(), OnceLock::new);
        executor.for_each(&mut self.pages, |chunk, page| {
            let Some(source) = other.pages[chunk].get() else { return drop(page.take()) };
            let page = page.get_or_init(Page::new);
            page.occupancy_chunk.copy_from(&source.occupancy_chunk);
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

    pub fn read(input: &mut Reader<'_>, grid: &Grid) -> Decoded<OccupancyGrid> {
        let occupancy = OccupancyGrid::new(grid.chunk_count());
        for chunk in input.chunks(grid)? {
            let traffic: Traffic = input.raw()?;
            copy_cells(&traffic.map(AtomicU32::new), &occupancy.page(chunk).traffic);
        }
        Ok(occupancy)
    }

    pub fn is_entered(&self, chunk: usize) -> bool {
        self.pages[chunk].get().is_some()
    }

    #[inline(always)]
    fn page(&self, chunk: usize) -> &Page {
        self.pages[chunk].get_or_init(Page::new)
    }
}

impl Page {
    fn new() -> Box<Page> {
        Box::new(Page { occupancy_chunk: OccupancyChunk::vacant(), traffic: [const { AtomicU32::new(0) }; _] })
    }
}
