//! Rows of bits for a chunk and the halo around it. That square is the *span*. Along each axis it holds:
//!
//! ```text
//! | halo: 3 | the chunk: 32 | halo: 3 | the rest of the largest body: 3 |
//! ```

use std::array::from_fn;

use crate::Rect;
use crate::base::direction::Dir;
use crate::base::grid::{BitRows, CHUNK_SIDE, Grid, body_bounds};
use crate::world::terrain::MAX_BODY_SIZE;

/// How far from a body's tiles the world can affect its entry in a chunk.
pub(super) const HALO: i32 = 3;

/// The side of the square that is read: the chunk, its halo, and room for the largest body.
pub(super) const SPAN: usize = CHUNK_SIDE + 2 * HALO as usize + MAX_BODY_SIZE as usize - 1;

/// A bit for each tile of the span.
pub(super) type Rows = [u64; SPAN];

pub(super) fn span(grid: &Grid, chunk: usize) -> Rect {
    body_bounds(grid.origin(chunk).offset(-HALO, -HALO), SPAN as u8)
}

/// The chunk's own part of the span.
#[inline]
pub(super) fn inner(rows: &Rows) -> BitRows {
    from_fn(|y| (rows[y + HALO as usize] >> HALO) as u32)
}

/// For each tile, the bit of its neighbour at `(dx, dy)`.
#[inline]
pub(super) fn shifted(rows: &Rows, (dx, dy): (i32, i32)) -> Rows {
    let mut shifted = [0; SPAN];
    let (above, below) = (usize::from(dy < 0), usize::from(dy > 0));
    for (shifted, row) in shifted[above..].iter_mut().zip(&rows[below..]) {
        *shifted = (row << 1) >> (dx + 1);
    }
    shifted
}

/// The anchors from which a box of this width and height covers only tiles of `rows`.
#[inline]
pub(super) fn clearance(mut rows: Rows, width: u8, height: u8) -> Rows {
    for offset in (1..width).map(|_| (1, 0)).chain((1..height).map(|_| (0, 1))) {
        let next = shifted(&rows, offset);
        rows = from_fn(|y| rows[y] & next[y]);
    }
    rows
}

/// Adds `dir` to the set of directions of each of these tiles of a chunk.
#[inline]
pub(super) fn add_direction(masks: &mut [u8], dir: Dir, tiles: &BitRows) {
    /// For each byte, eight bytes that hold one of its bits each.
    static SPREAD: [u64; 256] = {
        let (mut spread, mut index) = ([0; 256], 0);
        while index < 256 * 8 {
            spread[index / 8] |= ((index as u64 / 8) >> (index % 8) & 1) << (index % 8 * 8);
            index += 1;
        }
        spread
    };
    for (masks, bits) in masks.as_chunks_mut().0.iter_mut().zip(tiles.map(u32::to_le_bytes).as_flattened()) {
        *masks = (u64::from_le_bytes(*masks) | SPREAD[usize::from(*bits)] << dir.index()).to_le_bytes();
    }
}
