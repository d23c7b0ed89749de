//! The occupancy grid: who stands on each tile, and the traffic that it has seen. The layout only speeds things up.
//!
//! Many threads read and write the grid in one tick, never the same chunk at once: movement arranges that. The cells
//! are relaxed atomics only so that this needs no `unsafe`; they compile to plain loads and stores.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::Executor;
use throng_shaders::congestion::{COUNTER_BITS, Traffic};

use super::chunk::copy_cells;
use super::{Neighbourhood, OccupancyChunk};
use crate::base::direction::Dirs;
use crate::base::grid::{BitRows, CHUNK_TILES, Grid, TileIndex};
use crate::base::prefetch::prefetch;
use crate::base::slot::Slot;

#[derive(Debug)]
#[repr(C, align(64))]
struct OccupancyPage {
    occupancy: OccupancyChunk,
}

/// For each tile, five counters of [`COUNTER_BITS`] each: one for the stalls, and one for each straight heading.
///
/// ```text
///  29    24 23       18 17       12 11        6 5         0
/// | stalls | heading 3 | heading 2 | heading 1 | heading 0 |
/// ```
type TrafficPage = [AtomicU32; CHUNK_TILES];

/// The counters that were taken from a chunk.
#[derive(Debug)]
pub(crate) struct TrafficCounters(Box<TrafficPage>);

impl TrafficCounters {
    pub fn read(&self) -> Traffic {
        read_page(&self.0)
    }
}

/// A chunk takes no memory until somebody enters it.
#[derive(Debug)]
pub(crate) struct OccupancyGrid {
    pages: Vec<OnceLock<Box<OccupancyPage>>>,
    /// Only the *watched* chunks have counters.
    traffic: Vec<OnceLock<Box<TrafficPage>>>,
}

impl OccupancyGrid {
    /// The counter of agents that wanted to move and did not. The four before it are the straight headings.
    pub const STALLS: usize = 4;

    pub fn new(chunk_count: usize) -> OccupancyGrid {
        fn unset<T>(count: usize) -> Vec<OnceLock<T>> {
            (0..count).map(|_| OnceLock::new()).collect()
        }
        OccupancyGrid { pages: unset(chunk_count), traffic: unset(chunk_count) }
    }

    #[inline(always)]
    pub fn get(&self, tile: TileIndex) -> Option<Slot> {
        self.chunk(tile.chunk()).filter(|it| it.is_occupied(tile)).map(|it| it.occupant(tile))
    }

    #[inline(always)]
    pub fn set(&self, tile: TileIndex, occupant: Option<Slot>) {
        match occupant {
            Some(slot) => self.enter(tile.chunk()).occupy(tile, slot),
            None => self.enter(tile.chunk()).vacate(tile),
        }
    }

    /// A chunk, if anybody has ever entered it.
    #[inline(always)]
    pub fn chunk(&self, chunk: usize) -> Option<&OccupancyChunk> {
        self.pages[chunk].get().map(|page| &page.occupancy)
    }

    /// A chunk, which is made if need be.
    #[inline(always)]
    pub fn enter(&self, chunk: usize) -> &OccupancyChunk {
        &self.page(chunk).occupancy
    }

    /// What lies around a tile of `chunk`. Only the directions of `steps` are valid, and they must stay in the world.
    #[inline(always)]
    pub fn neighbourhood(&self, grid: &Grid, chunk: &OccupancyChunk, tile: TileIndex, steps: Dirs) -> Neighbourhood {
        /// By [`TileIndex::edges`], the directions that leave the chunk.
        const OUTWARD: [Dirs; 16] = {
            let (mut table, mut edges) = ([Dirs::NONE; 16], 0);
            while edges < 16 {
                table[edges as usize] = Dirs(edges | (edges | edges >> 1 | edges << 3) << 4);
                edges += 1;
            }
            table
        };
        let (mut neighbourhood, outward) = (chunk.neighbourhood(tile), steps & const { &OUTWARD }[tile.edges()]);
        for dir in outward.iter() {
            let next = grid.step(tile, dir);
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
            page.get_mut().into_iter().for_each(|page| page.occupancy.release_all())
        });
    }

    #[inline]
    pub fn prefetch_traffic(&self, tile: TileIndex) {
        self.traffic[tile.chunk()].get().inspect(|page| prefetch(&page[tile.local()]));
    }

    /// Adds to one of a tile's traffic counters, saturating. Unless this `begins_watch`, the chunk must be watched already.
    #[inline]
    pub fn count(&self, tile: TileIndex, counter: usize, amount: u32, begins_watch: bool) {
        let page = self.traffic[tile.chunk()].get().map(Box::as_ref);
        let Some(page) = page.or_else(|| begins_watch.then(|| self.watch(tile.chunk()))) else { return };
        let (cell, shift, full) = (&page[tile.local()], counter as u32 * COUNTER_BITS, (1 << COUNTER_BITS) - 1);
        let counters = cell.load(Relaxed);
        cell.store(counters + (amount.min(full - (counters >> shift & full)) << shift), Relaxed);
    }

    /// Counts a chunk's traffic from now on. It has then been entered.
    pub fn watch(&self, chunk: usize) -> &TrafficPage {
        self.page(chunk);
        self.traffic[chunk].get_or_init(new_traffic_page)
    }

    pub fn stop_watching(&mut self, chunk: usize) {
        self.traffic[chunk].take();
    }

    /// The chunks whose traffic is counted, in order.
    pub fn watched(&self) -> impl Iterator<Item = usize> {
        (0..self.traffic.len()).filter(|&chunk| self.traffic[chunk].get().is_some())
    }

    /// Frees the chunks that are neither occupied nor watched, as if nobody had entered them.
    pub fn forget_vacant_chunks(&mut self) {
        for (page, _) in self.pages.iter_mut().zip(&self.traffic).filter(|(_, traffic)| traffic.get().is_none()) {
            if page.get().is_some_and(|page| page.occupancy.rows().iter().all(|row| row.occupied == 0)) {
                page.take();
            }
        }
    }

    /// The chunks that were ever entered, in order.
    pub fn entered(&self) -> impl Iterator<Item = usize> {
        (0..self.pages.len()).filter(|&chunk| self.is_entered(chunk))
    }

    /// Takes the counters of these chunks, and leaves new ones in their place.
    pub fn take_traffic(&mut self, chunks: &[usize], executor: &Executor) -> Vec<TrafficCounters> {
        let mut pages = executor.map(chunks.len(), |_| TrafficCounters(new_traffic_page()));
        for (page, &chunk) in pages.iter_mut().zip(chunks) {
            self.traffic[chunk].get_mut().into_iter().for_each(|counted| std::mem::swap(counted, &mut page.0));
        }
        pages
    }

    pub fn clear_traffic(&mut self) {
        self.traffic.iter_mut().for_each(|page| drop(page.take()));
    }

    /// The occupied tiles of a chunk.
    pub fn occupied(&self, chunk: usize) -> BitRows {
        self.chunk(chunk).map_or(BitRows::default(), |it| it.rows().map(|row| row.occupied))
    }

    /// Allocates only for chunks that this grid has not entered.
    pub fn copy_from(&mut self, other: &OccupancyGrid, executor: &Executor) {
        self.pages.resize_with(other.pages.len(), OnceLock::new);
        executor.for_each(&mut self.pages, |chunk, page| {
            let Some(source) = other.pages[chunk].get() else { return drop(page.take()) };
            page.get_or_init(OccupancyPage::new).occupancy.copy_from(&source.occupancy);
        });
        self.traffic.resize_with(other.traffic.len(), OnceLock::new);
        executor.for_each(&mut self.traffic, |chunk, page| {
            let Some(source) = other.traffic[chunk].get() else { return drop(page.take()) };
            copy_cells(&**source, &**page.get_or_init(new_traffic_page));
        });
    }

    /// The counters of a chunk.
    pub fn traffic(&self, chunk: usize) -> Traffic {
        self.traffic[chunk].get().map_or([0; _], |page| read_page(page))
    }

    pub fn set_traffic(&mut self, chunk: usize, traffic: &Traffic) {
        copy_cells(&traffic.map(AtomicU32::new), self.watch(chunk));
    }

    /// Requires exactly so many tiles to be occupied, and none to be reserved.
    pub fn validate(&self, covered_count: u32) -> Result<(), String> {
        let mut occupied_count = 0;
        for chunk in self.entered() {
            for row in self.enter(chunk).rows() {
                if row.reserved != 0 {
                    return Err(format!("a tile of chunk {chunk} is reserved between ticks"));
                }
                occupied_count += row.occupied.count_ones();
            }
        }
        if occupied_count != covered_count {
            return Err(format!("{occupied_count} tiles are occupied, but bodies cover {covered_count}"));
        }
        Ok(())
    }

    pub fn is_entered(&self, chunk: usize) -> bool {
        self.pages[chunk].get().is_some()
    }

    #[inline(always)]
    fn page(&self, chunk: usize) -> &OccupancyPage {
        self.pages[chunk].get_or_init(OccupancyPage::new)
    }
}

impl OccupancyPage {
    fn new() -> Box<OccupancyPage> {
        Box::new(OccupancyPage { occupancy: OccupancyChunk::vacant() })
    }
}

fn new_traffic_page() -> Box<TrafficPage> {
    Box::new([const { AtomicU32::new(0) }; _])
}

fn read_page(page: &TrafficPage) -> Traffic {
    std::array::from_fn(|tile| page[tile].load(Relaxed))
}
