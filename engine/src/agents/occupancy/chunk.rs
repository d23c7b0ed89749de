//! One chunk of the board: who stands on each tile, and which tiles are *reserved*, so that they keep them in this tick.
//!
//! Two bits a tile say whether it is occupied and reserved. They show a tile's neighbours in three loads, and let a whole
//! chunk step at once. A word holds a row of them, so movement gives a chunk to one thread at a time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::base::prefetch::{prefetch, prefetch_all};
use crate::base::slot::Slot;

/// A tile's bits, if it is the first of its row.
const OCCUPIED: u64 = 1;
const RESERVED: u64 = 1 << CHUNK_SIDE;

/// For each 3×3 square of bits, the directions from its middle to those that are set.
static AROUND: [u8; 512] = {
    let (mut table, mut index) = ([0; 512], 0);
    while index < 512 * 8 {
        let (square, dir) = (index / 8, Dir::new(index as u8));
        let (dx, dy) = dir.offset();
        table[square] |= ((square >> (4 + 3 * dy + dx) & 1) << dir.index()) as u8;
        index += 1;
    }
    table
};

/// The tiles beside one tile.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Neighbourhood {
    pub occupied: Dirs,
    pub reserved: Dirs,
}

/// A row of a chunk, with bit `x` for each tile. Only an occupied tile is reserved, and between ticks none is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Row {
    pub occupied: u32,
    pub reserved: u32,
}

/// Its methods look only at where a spot lies in its chunk.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct OccupancyChunk {
    rows: [AtomicU64; CHUNK_SIDE],
    /// That of a vacant tile means nothing.
    occupants: [AtomicU32; CHUNK_TILES],
}

impl OccupancyChunk {
    pub const fn vacant() -> OccupancyChunk {
        OccupancyChunk { rows: [const { AtomicU64::new(0) }; _], occupants: [const { AtomicU32::new(0) }; _] }
    }

    pub fn copy_from(&self, other: &OccupancyChunk) {
        self.set_rows(&other.rows());
        copy_cells(&other.occupants, &self.occupants);
    }

    #[inline(always)]
    pub fn is_occupied(&self, tile_index: TileIndex) -> bool {
        self.bits(tile_index) & OCCUPIED != 0
    }

    #[inline(always)]
    pub fn is_reserved(&self, tile_index: TileIndex) -> bool {
        self.bits(tile_index) & RESERVED != 0
    }

    /// Whoever stands on an occupied tile.
    #[inline(always)]
    pub fn occupant(&self, tile_index: TileIndex) -> Slot {
        Slot(self.occupants[tile_index.local()].load(Relaxed))
    }

    /// Leaves the tile's bits alone, so any number of threads may do it at once.
    #[inline(always)]
    pub fn set_occupant(&self, tile_index: TileIndex, slot: Slot) {
        self.occupants[tile_index.local()].store(slot.0, Relaxed);
    }

    /// Puts an agent on a tile that it may yet be pushed off.
    #[inline(always)]
    pub fn occupy(&self, tile_index: TileIndex, slot: Slot) {
        self.set_occupant(tile_index, slot);
        self.change(tile_index, |row| row & !(RESERVED << tile_index.x()) | OCCUPIED << tile_index.x());
    }

    #[inline(always)]
    pub fn reserve(&self, tile_index: TileIndex, slot: Slot) {
        self.set_occupant(tile_index, slot);
        self.change(tile_index, |row| row | (OCCUPIED | RESERVED) << tile_index.x());
    }

    #[inline(always)]
    pub fn vacate(&self, tile_index: TileIndex) {
        self.change(tile_index, |row| row & !((OCCUPIED | RESERVED) << tile_index.x()));
    }

    /// Leaves no tile reserved in the row of `tile_index`. Any number of threads may do this at once.
    #[inline(always)]
    pub fn release_row(&self, tile_index: TileIndex) {
        self.change(tile_index, |row| row % RESERVED);
    }

    pub fn release_all(&mut self) {
        self.rows.iter_mut().for_each(|row| *row.get_mut() %= RESERVED);
    }

    #[inline(always)]
    pub fn rows(&self) -> [Row; CHUNK_SIDE] {
        let mut rows = [Row::default(); CHUNK_SIDE];
        for (row, word) in rows.iter_mut().zip(&self.rows) {
            let word = word.load(Relaxed);
            *row = Row { occupied: word as u32, reserved: (word / RESERVED) as u32 };
        }
        rows
    }

    #[inline(always)]
    pub fn set_rows(&self, rows: &[Row; CHUNK_SIDE]) {
        for (word, row) in self.rows.iter().zip(rows) {
            word.store(u64::from(row.occupied) | (u64::from(row.reserved) * RESERVED), Relaxed);
        }
    }

    /// What lies around `tile_index`. For directions that leave the chunk, it means nothing.
    #[inline(always)]
    pub fn neighbourhood(&self, tile_index: TileIndex) -> Neighbourhood {
        let three = |dy: usize| {
            let row = self.rows[(tile_index.y() + dy + CHUNK_SIDE - 1) % CHUNK_SIDE].load(Relaxed);
            row.rotate_right((tile_index.x() as u32).wrapping_sub(1)) & (7 * (OCCUPIED | RESERVED))
        };
        let square = three(0) | three(1) << 3 | three(2) << 6;
        Neighbourhood {
            occupied: Dirs(AROUND[square as usize % 512]),
            reserved: Dirs(AROUND[(square / RESERVED) as usize]),
        }
    }

    #[inline(always)]
    pub fn prefetch_occupant(&self, tile_index: TileIndex) {
        prefetch(&self.occupants[tile_index.local()]);
    }

    #[inline(always)]
    pub fn prefetch_rows(&self) {
        prefetch_all(&self.rows);
    }

    #[inline(always)]
    fn bits(&self, tile_index: TileIndex) -> u64 {
        self.rows[tile_index.y()].load(Relaxed) >> tile_index.x()
    }

    #[inline(always)]
    fn change(&self, tile_index: TileIndex, change: impl Fn(u64) -> u64) {
        let row = &self.rows[tile_index.y()];
        row.store(change(row.load(Relaxed)), Relaxed);
    }
}

pub(super) fn copy_cells(source: &[AtomicU32], target: &[AtomicU32]) {
    source.iter().zip(target).for_each(|(source, target)| target.store(source.load(Relaxed), Relaxed));
}
