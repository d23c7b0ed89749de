//! Finds the nearest free tile in rows of bits, whatever lies between. This decides results only by its reach.

use rustc_hash::FxHashMap;

use crate::base::grid::{BitRows, Grid, SIDE, TileIndex, chunk_position};
use crate::{Rect, Tile};

/// The rows of bits are searched no further than this many chunks, since the origin may lie in a cave in endless rock.
const REACH_CHUNKS: i32 = 32;

/// Which tiles are free for one kind of body.
pub(super) trait FreeAnchors {
    /// Whether the body can be put on this anchor.
    fn is_free(&self, anchor: TileIndex) -> bool;

    /// All such anchors of a chunk, and maybe others.
    fn candidates(&self, chunk: usize) -> BitRows;
}

/// A tile after its distance from an origin, so that the least is the nearest, and of those the lowest.
pub(super) type Ranked = (u32, Tile);

/// By chunk, the anchors that have not been found occupied, if any is left.
#[derive(Debug, Default)]
pub(super) struct Candidates(FxHashMap<usize, Option<Box<BitRows>>>);

impl Candidates {
    /// The nearest free anchor of the origin's layer, unless it is out of reach.
    pub fn nearest(&mut self, grid: &Grid, origin: Tile, free: &impl FreeAnchors) -> Option<Ranked> {
        let (centre, mut best) = (chunk_position(origin), None::<Ranked>);
        for ring in 0..=REACH_CHUNKS {
            let least_distance = ((ring - 1) * SIDE + 1).max(0) as u32;
            if best.is_some_and(|(distance, _)| distance < least_distance) {
                return best;
            }
            for (dx, dy) in square_ring(ring) {
                let corner = Tile::new((centre.x + dx) * SIDE, (centre.y + dy) * SIDE, origin.z);
                let is_near = best.is_none_or(|(distance, _)| gap_to_chunk(corner, origin) <= distance);
                if let Some(chunk) = grid.index_of(corner).filter(|_| is_near).map(TileIndex::chunk) {
                    self.improve(&mut best, grid, origin, (chunk, &[u32::MAX; _]), free);
                }
            }
        }
        None
    }

    /// Replaces `best` if one of these anchors of a chunk is free and beats it. Returns false if none is free.
    pub fn improve(
        &mut self,
        best: &mut Option<Ranked>,
        grid: &Grid,
        origin: Tile,
        (chunk, among): (usize, &BitRows),
        free: &impl FreeAnchors,
    ) -> bool {
        let entry = self.0.entry(chunk).or_insert_with(|| Some(Box::new(free.candidates(chunk))));
        let (Some(rows), corner) = (entry.as_deref_mut(), grid.origin(chunk)) else { return false };
        while let Some(nearest @ (_, tile)) =
            nearest_in_chunk(&std::array::from_fn(|y| rows[y] & among[y]), corner, origin)
        {
            if best.is_some_and(|best| best < nearest) {
                return true;
            } else if grid.index_of(tile).is_some_and(|tile_index| free.is_free(tile_index)) {
                *best = Some(nearest);
                return true;
            }
            rows[(tile.y - corner.y) as usize] &= !(1 << (tile.x - corner.x));
        }
        entry.take_if(|rows| **rows == BitRows::default());
        false
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.0.len() * size_of::<BitRows>()
    }
}

/// How far a tile is from the chunk with this lowest corner.
#[inline]
pub(super) fn gap_to_chunk(corner: Tile, tile: Tile) -> u32 {
    Rect::new(corner, corner.offset(SIDE - 1, SIDE - 1)).nearest_to(tile).manhattan(tile)
}

/// The offsets at Chebyshev distance `radius`.
fn square_ring(radius: i32) -> impl Iterator<Item = (i32, i32)> {
    (-radius..=radius).flat_map(move |dy| {
        let step = if dy.abs() == radius { 1 } else { 2 * radius as usize };
        (-radius..=radius).step_by(step).map(move |dx| (dx, dy))
    })
}

/// The set bit that is nearest to `origin`.
fn nearest_in_chunk(rows: &BitRows, corner: Tile, origin: Tile) -> Option<Ranked> {
    // The least key is the answer:
    //
    //   31        10 9    5 4      0
    //   | distance  | row  | column |
    const NO_KEY: u32 = u32::MAX;
    let (x, y) = (origin.x - corner.x, origin.y - corner.y);
    let up_to_origin = u32::MAX.unbounded_shr((SIDE - 1 - x).clamp(0, SIDE) as u32);
    let least = (0..SIDE).zip(rows).filter(|&(_, &bits)| bits != 0).fold(NO_KEY, |least, (row, &bits)| {
        let key = |column: u32| (x.abs_diff(column as i32) + y.abs_diff(row)) << 10 | (row as u32) << 5 | column;
        let west = (bits & up_to_origin).checked_ilog2().map_or(NO_KEY, key);
        let east = Some(bits & !up_to_origin).filter(|&bits| bits != 0).map_or(NO_KEY, |it| key(it.trailing_zeros()));
        least.min(west).min(east)
    });
    (least != NO_KEY).then(|| (least >> 10, corner.offset((least & 31) as i32, (least >> 5 & 31) as i32)))
}
