//! Turns the distances of a flood into hints, a row of tiles at a time in vector lanes.

use multiversion::multiversion;

use super::field::NO_PAGE;
use super::flood::{Page, UNREACHED};
use super::hint::Hint;
use crate::congestion::packed_step_cost;
use crate::direction::{Dir, Moves};
use crate::grid::{CHUNK_SIDE, CHUNK_TILES};
use crate::nav::STEP_COST;

const SPAN: usize = CHUNK_SIDE + 2;

/// A chunk and the ring of tiles around it.
pub(super) struct Surroundings<'a> {
    ways: &'a [u8; CHUNK_TILES],
    distances: [[u32; SPAN]; SPAN],
    weights: [[u16; SPAN]; SPAN],
    prices: [[u32; SPAN]; SPAN],
}

impl<'a> Surroundings<'a> {
    pub fn new(pages: &[Page<'a>], page: usize, distances: &[u32]) -> Surroundings<'a> {
        let mut all = Surroundings {
            ways: &pages[page].nav.ways,
            distances: [[UNREACHED; SPAN]; SPAN],
            weights: [[0; SPAN]; SPAN],
            prices: [[0; SPAN]; SPAN],
        };
        // For each third of an axis: where it starts here, where it starts in its own chunk, and its length.
        const THIRDS: [(usize, usize, usize); 3] = [(0, CHUNK_SIDE - 1, 1), (1, 0, CHUNK_SIDE), (SPAN - 1, 0, 1)];
        for (place, &near) in pages[page].around.iter().enumerate().filter(|&(_, &near)| near != NO_PAGE) {
            let ((left, first_x, width), (top, first_y, height)) = (THIRDS[place % 3], THIRDS[place / 3]);
            let (near, distances) = (&pages[near as usize], &distances[near as usize * CHUNK_TILES..]);
            for row in 0..height {
                let (y, local) = (top + row, (first_y + row) * CHUNK_SIDE + first_x);
                all.distances[y][left..][..width].copy_from_slice(&distances[local..][..width]);
                all.weights[y][left..][..width].copy_from_slice(&near.nav.weights[local..][..width]);
                for (packed, &prices) in all.prices[y][left..][..width].iter_mut().zip(&near.prices[local..]) {
                    *packed = u32::from_le_bytes(prices);
                }
            }
        }
        all
    }

    pub fn rank(&self, moves: Moves) -> [Hint; CHUNK_TILES] {
        match moves {
            Moves::Four => rank::<4>(self),
            Moves::Eight => rank::<8>(self),
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn rank<const DIRS: u8>(all: &Surroundings<'_>) -> [Hint; CHUNK_TILES] {
    // A step that gets nearer and wastes more than this, such as one into a swamp, does not count as progress.
    let fair_waste = tune!("WASTE", 4) as i32 * i32::from(STEP_COST);
    let mut hints = [Hint::NONE; CHUNK_TILES];
    for (y, (hints, ways)) in
        hints.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(all.ways.as_chunks::<CHUNK_SIDE>().0).enumerate()
    {
        let here = &all.distances[y + 1][1..=CHUNK_SIDE];
        let [mut best, mut nearer, mut spare] = [[0; CHUNK_SIDE]; 3];
        let mut least_waste = [i32::MAX; CHUNK_SIDE];
        for dir in (0..DIRS).map(Dir::new) {
            let (row, left) = ((y as i32 + 1 + dir.offset().1) as usize, (1 + dir.offset().0) as usize);
            let (there, weights, prices) = (
                &all.distances[row][left..][..CHUNK_SIDE],
                &all.weights[row][left..][..CHUNK_SIDE],
                &all.prices[row][left..][..CHUNK_SIDE],
            );
            let bit = 1 << dir.index();
            for x in 0..CHUNK_SIDE {
                let is_way = (u32::from(ways[x]) & bit != 0) & (there[x] != UNREACHED);
                let change = there[x].wrapping_sub(here[x]).cast_signed();
                let waste = change.wrapping_add(packed_step_cost(weights[x], prices[x], dir).cast_signed());
                let is_nearer = is_way & (change < 0) & (waste <= fair_waste);
                best[x] |= if is_way & (waste == 0) { bit } else { 0 };
                nearer[x] |= if is_nearer { bit } else { 0 };
                let is_least = is_way & !is_nearer & (waste <= least_waste[x]);
                let kept = if is_least & (waste < least_waste[x]) { 0 } else { spare[x] };
                spare[x] = kept | if is_least { bit } else { 0 };
                least_waste[x] = if is_least { waste } else { least_waste[x] };
            }
        }
        for x in 0..CHUNK_SIDE {
            let is_reached = (here[x] != UNREACHED) & (best[x] != 0);
            hints[x] = if is_reached { Hint::new(best[x] | spare[x], nearer[x]) } else { Hint::NONE };
        }
    }
    hints
}
