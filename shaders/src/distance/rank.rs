//! Turns the distances of a flood into flow cells, a row of tiles at a time in vector lanes. `rank.wgsl` does the same.

use multiversion::multiversion;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES, Dir, packed_step_cost};

use super::relax::{DistanceWord, RowSweep, SPAN};
use super::{FloodChunk, FloodDomain, WasteLimits, flow_cell};

/// Only neighbours' distances are compared, so their low 32 bits are enough. Every distance is even, so none equals
/// this.
const UNREACHED: u32 = u32::MAX;

/// A chunk and the halo of tiles around it.
pub(super) struct HaloedPage<'a> {
    ways: &'a [u8; CHUNK_TILES],
    distances: [[u32; SPAN]; SPAN],
    weights: [[u16; SPAN]; SPAN],
    prices: [[u32; SPAN]; SPAN],
}

impl HaloedPage<'_> {
    /// The flow cells of one page of a finished sweep.
    pub fn rank<D: DistanceWord>(
        domain: &impl FloodDomain,
        sweep: &RowSweep<D>,
        page: usize,
        limits: WasteLimits,
    ) -> [u16; CHUNK_TILES] {
        let mut all = HaloedPage {
            ways: domain.chunk(page).ways(),
            distances: [[UNREACHED; SPAN]; SPAN],
            weights: [[0; SPAN]; SPAN],
            prices: [[0; SPAN]; SPAN],
        };
        if sweep.sheet(page).is_none() {
            return [flow_cell::NONE; CHUNK_TILES];
        }
        for dy in -1..=1 {
            all.copy::<D, 1>(domain, sweep, page, (-1, dy));
            all.copy::<D, CHUNK_SIDE>(domain, sweep, page, (0, dy));
            all.copy::<D, 1>(domain, sweep, page, (1, dy));
        }
        if domain.has_diagonals() { rank::<8>(&all, limits) } else { rank::<4>(&all, limits) }
    }

    /// Fills in the part that lies in the page at `offset`.
    #[inline(always)]
    fn copy<D: DistanceWord, const WIDTH: usize>(
        &mut self,
        domain: &impl FloodDomain,
        sweep: &RowSweep<D>,
        page: usize,
        offset: (i32, i32),
    ) {
        // For the halo before, the page itself and the halo after, along one axis: where that part starts in these
        // arrays, where it starts in the chunk that it comes from, and its length.
        const PARTS: [(usize, usize, usize); 3] = [(0, CHUNK_SIDE - 1, 1), (1, 0, CHUNK_SIDE), (SPAN - 1, 0, 1)];
        let [(left, first_x, _), (top, first_y, height)] =
            [offset.0, offset.1].map(|delta| PARTS[(delta + 1) as usize]);
        let Some((near, sheet)) = domain.neighbour(page, offset).and_then(|near| Some((near, sweep.sheet(near)?)))
        else {
            return;
        };
        let (weights, prices) = (domain.chunk(near).weights(), domain.prices(near));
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
fn rank<const DIRS: u8>(all: &HaloedPage<'_>, limits: WasteLimits) -> [u16; CHUNK_TILES] {
    let mut flow_cells = [flow_cell::NONE; CHUNK_TILES];
    for (y, (flow_cells, ways)) in
        flow_cells.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(all.ways.as_chunks::<CHUNK_SIDE>().0).enumerate()
    {
        for x in 0..CHUNK_SIDE {
            let (here, mut best, mut nearer, mut wastes) = (all.distances[y + 1][x + 1], 0, 0, [i32::MAX; 8]);
            macro_rules! look {
                ($($index:literal)*) => {$(if $index < DIRS {
                    const DIR: Dir = Dir::new($index);
                    let (row, column) = (y + (1 + DIR.offset().1) as usize, x + (1 + DIR.offset().0) as usize);
                    let there = all.distances[row][column];
                    let is_way = (u32::from(ways[x]) & 1 << $index != 0) & (there != UNREACHED);
                    let change = there.wrapping_sub(here).cast_signed();
                    let cost = packed_step_cost(all.weights[row][column], all.prices[row][column], DIR);
                    let waste = change.wrapping_add(cost.cast_signed());
                    let is_nearer = is_way & (change < 0) & (waste <= limits.fair);
                    best |= if is_nearer & (waste <= limits.tie) { 1 << $index } else { 0 };
                    nearer |= if is_nearer { 1 << $index } else { 0 };
                    wastes[$index] = if is_way & !is_nearer { waste } else { i32::MAX };
                })*};
            }
            look!(0 1 2 3 4 5 6 7);
            let (mut least_waste, mut least_wasteful) = (i32::MAX - 1, 0);
            for &waste in &wastes[..DIRS.into()] {
                least_waste = least_waste.min(waste);
            }
            for (index, &waste) in wastes[..DIRS.into()].iter().enumerate() {
                least_wasteful |= if waste == least_waste { 1 << index } else { 0 };
            }
            flow_cells[x] = if (here != UNREACHED) & (best != 0) {
                flow_cell::pack(best | least_wasteful, nearer)
            } else {
                flow_cell::NONE
            };
        }
    }
    flow_cells
}
