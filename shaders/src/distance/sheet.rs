//! One chunk of a flood on the CPU: its distances, its steps, and the order of its rows.

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use crate::congestion::PricePage;

/// A chunk's side, with a halo of tiles around it.
pub(super) const SPAN: usize = CHUNK_SIDE + 2;

/// A page's distances, and in the halo those that it offers to the tiles of the pages around.
pub(super) type DistanceSheet<D> = [[D; SPAN]; SPAN];

/// What the steps onto a chunk's tiles cost.
#[derive(Clone, Copy)]
pub(super) struct ChunkSteps<'a> {
    /// The directions in which a neighbour lies that can step onto a tile. Distances spread against the walk.
    pub ways: &'a [u8; CHUNK_TILES],
    pub has_fences: bool,
    pub weights: &'a [u16; CHUNK_TILES],
    pub prices: &'a PricePage,
}

/// Calls `spread` for each of `rows`, and for each row that it reports as improved: bit 0 for the row above, and bit 2
/// for the one below. It starts at row `first` and moves like a lift, turning round only when no row ahead is left.
#[inline(always)]
pub(super) fn visit_rows(mut rows: u32, first: u32, mut spread: impl FnMut(usize) -> u64) {
    let (mut y, mut is_going_down) = (first, first < CHUNK_SIDE as u32 / 2);
    while rows != 0 {
        let (below, above) = (rows >> y << y, rows << (31 - y) >> (31 - y));
        is_going_down = if is_going_down { below != 0 } else { above == 0 };
        y = if is_going_down { below.trailing_zeros() } else { 31 - above.leading_zeros() };
        rows = rows & !(1 << y) | (spread(y as usize % CHUNK_SIDE) << y >> 1) as u32;
    }
}
