//! Labels one chunk on the CPU, by union-find over runs.
//!
//! A run is a stretch of joined tiles in one row, named by its first tile. A few word operations find all the runs of
//! a row, and one place for each stretch along which two runs touch, so the work follows runs and not tiles. The
//! higher root always goes under the lower, which makes a root its region's label.
//!
//! In a built world most rows only continue the row above. They take no part, and get a copy of its labels.

use multiversion::multiversion;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use super::{Joins, Labels, NONE};

/// Labels one chunk at once, on this thread.
pub fn label_chunk(joins: &Joins) -> Labels {
    let mut labels = [NONE; CHUNK_TILES];
    label(joins, &mut labels);
    labels
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub(super) fn label(joins: &Joins, labels: &mut Labels) {
    let (mut forest, new_rows) = (RunForest([0; CHUNK_TILES]), new_rows(joins));
    let mut above = RowRuns::default();
    for y in set_bits(new_rows).map(usize::from) {
        let row = RowRuns::new(joins, y);
        for x in set_bits(row.starts) {
            forest.make_root(row.first_tile + x);
        }
        // Above the first row nothing is open, so any joins will do.
        let touching = joins.south[y.saturating_sub(1)] & above.open & row.open;
        let same_runs_as_west = (touching & above.east & row.east) << 1;
        // Adding a bit at the start of each run sends a carry along it, which stops where the run first touches one
        // above. The run is still a root there, so it can take the other's parent without a search.
        let first_touches = (row.east & !touching).wrapping_add(row.starts) & touching;
        for x in set_bits(first_touches) {
            *forest.parent(row.run_at(x)) = *forest.parent(above.run_at(x));
        }
        for x in set_bits(touching & !same_runs_as_west & !first_touches) {
            forest.unite(above.run_at(x), row.run_at(x));
        }
        above = row;
    }

    let mut painted = [NONE; CHUNK_SIDE];
    for (y, labels) in labels.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().enumerate() {
        if new_rows >> y & 1 != 0 {
            let row = RowRuns::new(joins, y);
            for start in set_bits(row.starts) {
                paint_from(&mut painted, start, forest.settle(row.first_tile + start));
            }
            paint_closed(&mut painted, row.open);
        }
        *labels = painted;
    }
}

/// A bit for each row that needs labelling. A row does not if it has the runs of the row above, and is joined to it at
/// every tile.
#[inline(always)]
fn new_rows(joins: &Joins) -> u32 {
    let mut rows = 1;
    for y in 1..CHUNK_SIDE {
        let (above, row) = (RowRuns::new(joins, y - 1), RowRuns::new(joins, y));
        let changes = (above.open ^ row.open) | (above.east ^ row.east) | (row.open & !joins.south[y - 1]);
        rows |= u32::from(changes != 0) << y;
    }
    rows
}

// A row is two vectors of AVX2, or four of NEON. Writing all of it takes no branch, and it stays in registers.

#[inline(always)]
fn paint_from(row: &mut [u16; CHUNK_SIDE], start: u16, label: u16) {
    for (x, tile) in (0_i16..).zip(row) {
        *tile = if x >= start.cast_signed() { label } else { *tile };
    }
}

#[inline(always)]
fn paint_closed(row: &mut [u16; CHUNK_SIDE], open: u32) {
    for (half, open) in row.as_chunks_mut::<16>().0.iter_mut().zip([open as u16, (open >> 16) as u16]) {
        for (x, tile) in half.iter_mut().enumerate() {
            *tile |= if open & 1 << x == 0 { NONE } else { 0 };
        }
    }
}

/// One row of a chunk, with a bit for each tile in each word.
#[derive(Default)]
struct RowRuns {
    first_tile: u16,
    open: u32,
    /// The east joins that count.
    east: u32,
    /// The first tile of each run.
    starts: u32,
}

impl RowRuns {
    #[inline(always)]
    fn new(joins: &Joins, y: usize) -> Self {
        let open = joins.open[y];
        let east = joins.east[y] & open & (open >> 1);
        Self { first_tile: (y * CHUNK_SIDE) as u16, open, east, starts: open & !(east << 1) }
    }

    /// The run that holds the open tile at `x`.
    #[inline(always)]
    fn run_at(&self, x: u16) -> u16 {
        self.first_tile + x - (self.starts << (31 - x)).leading_zeros() as u16
    }
}

/// The parent of each run, which is never higher than the run itself.
struct RunForest([u16; CHUNK_TILES]);

impl RunForest {
    fn parent(&mut self, run: u16) -> &mut u16 {
        // The remainder changes nothing, and spares a bounds check.
        &mut self.0[usize::from(run) % CHUNK_TILES]
    }

    fn make_root(&mut self, run: u16) {
        *self.parent(run) = run;
    }

    /// Points `run` at its grandparent and returns that. It is the root, if all lower runs were settled before.
    fn settle(&mut self, run: u16) -> u16 {
        let parent = *self.parent(run);
        let grandparent = *self.parent(parent);
        *self.parent(run) = grandparent;
        grandparent
    }

    #[inline(always)]
    fn root(&mut self, mut run: u16) -> u16 {
        while *self.parent(run) != run {
            run = self.settle(run);
        }
        run
    }

    #[inline(always)]
    fn unite(&mut self, one: u16, other: u16) {
        let (one, other) = (self.root(one), self.root(other));
        *self.parent(one.max(other)) = one.min(other);
    }
}

/// The x of each tile in a row's set.
#[inline(always)]
fn set_bits(bits: u32) -> impl Iterator<Item = u16> {
    throng_primitives::set_bits(bits.into()).map(|x| x as u16)
}
