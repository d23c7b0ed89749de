//! Turns the distances of a flood into hints, a row of tiles at a time in vector lanes. `rank.wgsl` does the same.

use multiversion::multiversion;

use super::cost::packed_step_cost;
use super::sweep::{Distance, SPAN, Sweep};
use super::{Basin, Dir, Ground, STEP_COST, hint};
use crate::{CHUNK_SIDE, CHUNK_TILES};

/// Only neighbours' distances are compared, so their low bits are enough. Every cost is even, so none is this.
const UNREACHED: u32 = u32::MAX;

/// A step that wastes no more than this is as good as the best. Without the slack, the noise in prices would gather a
/// crowd into single file.
pub(crate) const TIE_WASTE: i32 = STEP_COST as i32 / 3;

/// A step that gets nearer and wastes more than this, such as one into a swamp, does not count as progress.
pub(crate) const FAIR_WASTE: i32 = 4 * STEP_COST as i32;

/// A chunk and the ring of tiles around it.
pub(super) struct Surroundings<'a> {
    ways: &'a [u8; CHUNK_TILES],
    distances: [[u32; SPAN]; SPAN],
    weights: [[u16; SPAN]; SPAN],
    prices: [[u32; SPAN]; SPAN],
}

impl Surroundings<'_> {
    /// The hints of one page of a finished sweep.
    pub fn rank<D: Distance>(basin: &impl Basin, sweep: &Sweep<D>, page: usize) -> [u16; CHUNK_TILES] {
        let mut all = Surroundings {
            ways: basin.ground(page).ways(),
            distances: [[UNREACHED; SPAN]; SPAN],
            weights: [[0; SPAN]; SPAN],
            prices: [[0; SPAN]; SPAN],
        };
        if sweep.sheet(page).is_none() {
            return [hint::NONE; CHUNK_TILES];
        }
        for dy in -1..=1 {
            all.copy::<D, 1>(basin, sweep, page, (-1, dy));
            all.copy::<D, CHUNK_SIDE>(basin, sweep, page, (0, dy));
            all.copy::<D, 1>(basin, sweep, page, (1, dy));
        }
        if basin.has_diagonals() { rank::<8>(&all) } else { rank::<4>(&all) }
    }

    /// Fills in the part that lies in the page at `offset`.
    #[inline(always)]
    fn copy<D: Distance, const WIDTH: usize>(
        &mut self,
        basin: &impl Basin,
        sweep: &Sweep<D>,
        page: usize,
        offset: (i32, i32),
    ) {
        // For each third of an axis: where it starts here, where it starts in its own chunk, and its length.
        const THIRDS: [(usize, usize, usize); 3] = [(0, CHUNK_SIDE - 1, 1), (1, 0, CHUNK_SIDE), (SPAN - 1, 0, 1)];
        let [(left, first_x, _), (top, first_y, height)] =
            [offset.0, offset.1].map(|delta| THIRDS[(delta + 1) as usize]);
        let Some((near, sheet)) = basin.beside(page, offset).and_then(|near| Some((near, sweep.sheet(near)?))) else {
            return;
        };
        let (weights, prices) = (basin.ground(near).weights(), basin.prices(near));
        for (y, own_y) in (top..).zip(first_y..first_y + height) {
            let local = own_y * CHUNK_SIDE + first_x;
            self.weights[y][left..][..WIDTH].copy_from_slice(&weights[local..][..WIDTH]);
            for (packed, &prices) in self.prices[y][left..][..WIDTH].iter_mut().zip(&prices[local..][..WIDTH]) {
                *packed = u32::from_le_bytes(prices);
            }
            for (low_bits, &distance) in
                self.distances[y][left..][..WIDTH].iter_mut().zip(&sheet[own_y + 1][first_x + 1..][..WIDTH])
            {
                *low_bits = if distance == D::FAR { UNREACHED } else { distance.into() as u32 };
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn rank<const DIRS: u8>(all: &Surroundings<'_>) -> [u16; CHUNK_TILES] {
    let mut hints = [hint::NONE; CHUNK_TILES];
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
                let is_nearer = is_way & (change < 0) & (waste <= FAIR_WASTE);
                best[x] |= if is_nearer & (waste <= TIE_WASTE) { bit } else { 0 };
                nearer[x] |= if is_nearer { bit } else { 0 };
                let is_least = is_way & !is_nearer & (waste <= least_waste[x]);
                let kept = if is_least & (waste < least_waste[x]) { 0 } else { spare[x] };
                spare[x] = kept | if is_least { bit } else { 0 };
                least_waste[x] = if is_least { waste } else { least_waste[x] };
            }
        }
        for x in 0..CHUNK_SIDE {
            let is_reached = (here[x] != UNREACHED) & (best[x] != 0);
            hints[x] = if is_reached { hint::pack(best[x] | spare[x], nearer[x]) } else { hint::NONE };
        }
    }
    hints
}
