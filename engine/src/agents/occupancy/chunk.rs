//! One chunk of the occupancy grid: who stands on each tile, and which tiles are *reserved*. The agent on a reserved tile
//! keeps it for the rest of the tick, and cannot be pushed. The layout only speeds things up.
//!
//! A row of tiles is one word:
//!
//! ```text
//!  63                   32 31                    0
//! | reserved, x = 31 to 0 | occupied, x = 31 to 0 |
//! ```
//!
//! So three loads show a tile's neighbours, and a whole chunk can step at once. Changing a bit rewrites its word, so
//! movement gives a chunk to one thread at a time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{CHUNK_SIDE, CHUNK_TILES, TileIndex};
use crate::base::prefetch::{prefetch, prefetch_all};
use crate::base::slot::Slot;

/// A tile's bits, if it is the first of its row.
const OCCUPIED: u64 = 1;
const RESERVED: u64 = 1 << CHUNK_SIDE;

/// For each 3×3 square of bits, the directions from its middle to those that are set. The bits of the index are:
///
/// ```text
/// 0 1 2   north
/// 3 4 5
/// 6 7 8   south
/// ```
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
pub(crate) struct OccupancyRow {
    pub occupied: u32,
    pub reserved: u32,
}

/// Its methods ignore which chunk a tile index names.
#[derive(Debug)]
#[repr(C)]
pub(crate) struct OccupancyChunk {
    rows: [AtomicU64; CHUNK_SIDE],
    /// Each tile's slot. That of a vacant tile means nothing.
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
    pub fn is_occupied(&self, tile: TileIndex) -> bool {
        self.bits(tile) & OCCUPIED != 0
    }

    #[inline(always)]
    pub fn is_reserved(&self, tile: TileIndex) -> bool {
        self.bits(tile) & RESERVED != 0
    }

    /// Whoever stands on an occupied tile.
    #[inline(always)]
    pub fn occupant(&self, tile: TileIndex) -> Slot {
        Slot(self.occupants[tile.local()].load(Relaxed))
    }

    /// Leaves the tile's bits alone, so any number of threads may do it at once.
    #[inline(always)]
    pub fn set_occupant(&self, tile: TileIndex, slot: Slot) {
        self.occupants[tile.local()].store(slot.0, Relaxed);
    }

    /// Puts an agent on a tile that it may yet be pushed off.
    #[inline(always)]
    pub fn occupy(&self, tile: TileIndex, slot: Slot) {
        self.set_occupant(tile, slot);
        self.change(tile, |row| row & !(RESERVED << tile.x()) | OCCUPIED << tile.x());
    }

    /// Puts an agent on a tile for the rest of the tick.
    #[inline(always)]
    pub fn reserve(&self, tile: TileIndex, slot: Slot) {
        self.set_occupant(tile, slot);
        self.change(tile, |row| row | (OCCUPIED | RESERVED) << tile.x());
    }

    #[inline(always)]
    pub fn vacate(&self, tile: TileIndex) {
        self.change(tile, |row| row & !((OCCUPIED | RESERVED) << tile.x()));
    }

    /// Leaves no tile reserved in the row of `tile`. Any number of threads may do this at once.
    #[inline(always)]
    pub fn release_row(&self, tile: TileIndex) {
        self.change(tile, |row| row % RESERVED);
    }

    pub fn release_all(&mut self) {
        self.rows.iter_mut().for_each(|row| *row.get_mut() %= RESERVED);
    }

    #[inline(always)]
    pub fn rows(&self) -> [OccupancyRow; CHUNK_SIDE] {
        let mut rows = [OccupancyRow::default(); CHUNK_SIDE];
        for (row, word) in rows.iter_mut().zip(&self.rows) {
            let word = word.load(Relaxed);
            *row = OccupancyRow { occupied: word as u32, reserved: (word / RESERVED) as u32 };
        }
        rows
    }

    #[inline(always)]
    pub fn set_rows(&self, rows: &[OccupancyRow; CHUNK_SIDE]) {
        for (word, row) in self.rows.iter().zip(rows) {
            word.store(u64::from(row.occupied) | (u64::from(row.reserved) * RESERVED), Relaxed);
        }
    }

    /// What lies around `tile`. For directions that leave the chunk, it means nothing.
    #[inline(always)]
    pub fn neighbourhood(&self, tile: TileIndex) -> Neighbourhood {
        let three = |dy: usize| {
            let row = self.rows[(tile.y() + dy + CHUNK_SIDE - 1) % CHUNK_SIDE].load(Relaxed);
            row.rotate_right((tile.x() as u32).wrapping_sub(1)) & (7 * (OCCUPIED | RESERVED))
        };
        let square = three(0) | three(1) << 3 | three(2) << 6;
        Neighbourhood {
            occupied: Dirs(AROUND[square as usize % 512]),
            reserved: Dirs(AROUND[(square / RESERVED) as usize]),
        }
    }

    #[inline(always)]
    pub fn prefetch_occupant(&self, tile: TileIndex) {
        prefetch(&self.occupants[tile.local()]);
    }

    #[inline(always)]
    pub fn prefetch_rows(&self) {
        prefetch_all(&self.rows);
    }

    #[inline(always)]
    fn bits(&self, tile: TileIndex) -> u64 {
        self.rows[tile.y()].load(Relaxed) >> tile.x()
    }

    #[inline(always)]
    fn change(&self, tile: TileIndex, change: impl Fn(u64) -> u64) {
        let row = &self.rows[tile.y()];
        row.store(change(row.load(Relaxed)), Relaxed);
    }
}

/// Atomics have no `copy_from_slice`.
pub(super) fn copy_cells(source: &[AtomicU32], target: &[AtomicU32]) {
    source.iter().zip(target).for_each(|(source, target)| target.store(source.load(Relaxed), Relaxed));
}
