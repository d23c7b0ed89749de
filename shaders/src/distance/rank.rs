//! Turns the distances of a flood into flow cells, a row of tiles at a time in vector lanes. `rank.wgsl` does the same.

use multiversion::multiversion;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES, Dir, packed_step_cost};

use super::relax::{DistanceWord, RowSweep};
use super::sheet::{DistanceSheet, SPAN};
use super::{FloodChunk, FloodDomain, WasteLimits, flow_cell, short_rows};
use crate::congestion::PricePage;

/// Only neighbours' distances are compared, so their low bits are enough.
pub(super) trait RankWord: Copy + Eq {
    /// Every distance is even, so none equals this.
    const UNREACHED: Self;
    type Signed: Copy + Ord + Default;
    const MOST: Self::Signed;

    fn low_bits(distance: u64) -> Self;

    /// The same limit, but below [`MOST`](Self::MOST).
    fn limit(waste: i32) -> Self::Signed;

    /// What a step in `dir` adds to the distance, and what it wastes.
    fn change_and_waste(here: Self, there: Self, weight: u16, prices: [u16; 2], dir: Dir) -> [Self::Signed; 2];
}

/// A flood's word, and the one that ranks it.
pub(super) trait RankedDistance: DistanceWord {
    type Rank: RankWord;
}

impl RankedDistance for u16 {
    type Rank = u16;
}

impl RankedDistance for u32 {
    type Rank = u32;
}

impl RankedDistance for u64 {
    type Rank = u32;
}

macro_rules! rank_word {
    ($word:ty, $signed:ty, $step_cost:expr) => {
        impl RankWord for $word {
            const UNREACHED: $word = <$word>::MAX;
            type Signed = $signed;
            const MOST: $signed = <$signed>::MAX;

            #[inline(always)]
            fn low_bits(distance: u64) -> $word {
                distance as $word
            }

            #[inline(always)]
            fn limit(waste: i32) -> $signed {
                waste.clamp(<$signed>::MIN.into(), (<$signed>::MAX - 1).into()) as $signed
            }

            #[inline(always)]
            fn change_and_waste(here: $word, there: $word, weight: u16, prices: [u16; 2], dir: Dir) -> [$signed; 2] {
                let change = there.wrapping_sub(here);
                [change.cast_signed(), change.wrapping_add($step_cost(weight, prices, dir)).cast_signed()]
            }
        }
    };
}
rank_word!(u16, i16, short_rows::step_cost);
rank_word!(u32, i32, |weight, [low, high]: [u16; 2], dir| packed_step_cost(
    weight,
    u32::from(high) << 16 | u32::from(low),
    dir
));

/// A chunk and the halo of tiles around it.
pub(super) struct HaloedPage<'a, W> {
    ways: &'a [u8; CHUNK_TILES],
    distances: [[W; SPAN]; SPAN],
    weights: [[u16; SPAN]; SPAN],
    /// Those of east and south, and those of west and north.
    prices: [[[u16; SPAN]; SPAN]; 2],
}

impl<W: RankWord> HaloedPage<'_, W> {
    /// The flow cells of one page of a finished sweep.
    pub fn rank<D: RankedDistance<Rank = W>>(
        domain: &impl FloodDomain,
        sweep: &RowSweep<D>,
        page: usize,
        limits: WasteLimits,
    ) -> [u16; CHUNK_TILES] {
        if sweep.sheet(page).is_none() {
            return [flow_cell::NONE; CHUNK_TILES];
        }
        let mut all = HaloedPage {
            ways: domain.chunk(page).ways(),
            distances: [[W::UNREACHED; SPAN]; SPAN],
            weights: [[0; SPAN]; SPAN],
            prices: [[[0; SPAN]; SPAN]; 2],
        };
        for offset @ (dx, dy) in (0..9).map(|index| (index % 3 - 1, index / 3 - 1)) {
            let near = (dx * dy == 0 || domain.has_diagonals()).then(|| domain.neighbour(page, offset)).flatten();
            let Some((near, sheet)) = near.and_then(|near| Some((near, sweep.sheet(near)?))) else { continue };
            let copy = if dx == 0 { copy::<D, CHUNK_SIDE> } else { copy::<D, 1> };
            copy(&mut all, sheet, domain.chunk(near).weights(), domain.prices(near), offset);
        }
        if domain.has_diagonals() { rank::<W, 8>(&all, limits) } else { rank::<W, 4>(&all, limits) }
    }
}

/// Fills in the part that lies in the page at `offset`.
#[multiversion(targets("x86_64+avx2"))]
fn copy<D: RankedDistance, const WIDTH: usize>(
    all: &mut HaloedPage<'_, D::Rank>,
    sheet: (&DistanceSheet<D>, u64),
    weights: &[u16; CHUNK_TILES],
    prices: &PricePage,
    offset: (i32, i32),
) {
    // For the halo before, the page itself and the halo after, along one axis: where that part starts in these arrays,
    // where it starts in the chunk that it comes from, and its length.
    const PARTS: [(usize, usize, usize); 3] = [(0, CHUNK_SIDE - 1, 1), (1, 0, CHUNK_SIDE), (SPAN - 1, 0, 1)];
    let ([(left, first_x, _), (top, first_y, height)], (sheet, base)) =
        ([offset.0, offset.1].map(|delta| PARTS[(delta + 1) as usize]), sheet);
    for (y, own_y) in (top..).zip(first_y..first_y + height) {
        let local = own_y * CHUNK_SIDE + first_x;
        let (prices, values) = (&prices[local..][..WIDTH], &sheet[own_y + 1][first_x + 1..][..WIDTH]);
        let (mut low, mut high, mut distances) = ([0; WIDTH], [0; WIDTH], [D::Rank::UNREACHED; WIDTH]);
        for x in 0..WIDTH {
            (low[x], high[x]) = (u32::from_le_bytes(prices[x]) as u16, (u32::from_le_bytes(prices[x]) >> 16) as u16);
        }
        for x in 0..WIDTH {
            let low_bits = D::Rank::low_bits(values[x].into().wrapping_add(base));
            distances[x] = if values[x] == D::FAR { D::Rank::UNREACHED } else { low_bits };
        }
        all.weights[y][left..][..WIDTH].copy_from_slice(&weights[local..][..WIDTH]);
        all.prices[0][y][left..][..WIDTH].copy_from_slice(&low);
        all.prices[1][y][left..][..WIDTH].copy_from_slice(&high);
        all.distances[y][left..][..WIDTH].copy_from_slice(&distances);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn rank<W: RankWord, const DIRS: u8>(all: &HaloedPage<'_, W>, limits: WasteLimits) -> [u16; CHUNK_TILES] {
    let mut flow_cells = [flow_cell::NONE; CHUNK_TILES];
    let (tie, fair, none) = (W::limit(limits.tie), W::limit(limits.fair), W::Signed::default());
    for (y, (flow_cells, ways)) in
        flow_cells.as_chunks_mut::<CHUNK_SIDE>().0.iter_mut().zip(all.ways.as_chunks::<CHUNK_SIDE>().0).enumerate()
    {
        for x in 0..CHUNK_SIDE {
            let (here, mut best, mut cell, mut wastes) = (all.distances[y + 1][x + 1], 0, 0, [W::MOST; 8]);
            let mut least_waste = W::limit(i32::MAX);
            macro_rules! look {
                ($($index:literal)*) => {
                    $(if $index < DIRS {
                        const DIR: Dir = Dir::new($index);
                        let (row, column) = (y + (1 + DIR.offset().1) as usize, x + (1 + DIR.offset().0) as usize);
                        let (there, weight) = (all.distances[row][column], all.weights[row][column]);
                        let prices = [all.prices[0][row][column], all.prices[1][row][column]];
                        let is_way = (u16::from(ways[x]) & 1 << $index != 0) & (there != W::UNREACHED);
                        let [change, waste] = W::change_and_waste(here, there, weight, prices, DIR);
                        let is_nearer = is_way & (change < none) & (waste <= fair);
                        best |= if is_nearer & (waste <= tie) { flow_cell::pack(1 << $index, 0) } else { 0 };
                        cell |= if is_nearer { flow_cell::pack(0, 1 << $index) } else { 0 };
                        wastes[$index] = if is_way & !is_nearer { waste } else { W::MOST };
                        least_waste = least_waste.min(wastes[$index]);
                    })*
                    $(if $index < DIRS {
                        cell |= if wastes[$index] == least_waste { flow_cell::pack(1 << $index, 0) } else { 0 };
                    })*
                };
            }
            look!(0 1 2 3 4 5 6 7);
            flow_cells[x] = if (here != W::UNREACHED) & (best != 0) { cell | best } else { flow_cell::NONE };
        }
    }
    flow_cells
}
