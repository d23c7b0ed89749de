//! Settles a chunk in 16 bits, with a whole row in two vector registers. It only speeds things up.
//!
//! A step cannot be vectorised along a row, since each tile needs the one before. So the row is scanned by doubling
//! (Hillis and Steele, 1986): every tile takes the offer from 1, 2, 4, 8 and 16 tiles back, at the cost of so many steps.
//! Sums saturate, and the highest value stands both for "not reached" and for a step that cannot be taken.

use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use throng_primitives::{CHUNK_SIDE, Dir, vectorised};

use super::sheet::{ChunkSteps, DistanceSheet, SPAN, visit_rows};

/// No chunk with a greater weight is settled here. Seventeen times a priced step must fit, for a diagonal.
const HEAVIEST: u16 = 3200;

/// From a distance up to this, any step leads to one that does not saturate.
const FURTHEST: u16 = u16::MAX - 2 * HEAVIEST;

/// Like the [plain form](super::relax), but it returns false if 16 bits may not do.
pub(super) fn settle<const DIRS: u8>(
    sheet: &mut DistanceSheet<u16>,
    steps: ChunkSteps<'_>,
    rows: u32,
    first: u32,
) -> bool {
    vectorised!(simd => {
        // Ranking takes the difference of neighbours in 16 bits, which only a way back keeps small.
        if steps.has_fences || steps.weights.iter().fold(0, |most, &weight| most.max(weight)) > HEAVIEST {
            return false;
        }
        visit_rows(rows, first, #[inline(always)] |y| spread_row::<_, DIRS>(simd, sheet, steps, y));
        sheet.as_flattened().iter().fold(0, |most, distance| most.max(distance.wrapping_add(1))) <= FURTHEST
    })
}

/// The cost of a step in `dir` onto a tile of at most the [`HEAVIEST`] weight. `prices` has east and south in its first
/// word, the former in the low byte, and west and north in its second.
#[inline(always)]
pub(super) fn step_cost(weight: u16, prices: [u16; 2], dir: Dir) -> u16 {
    let [left, right] = dir.parts().map(|part| prices[part.index() / 2 % 2] >> (part.index() % 2 * 8) & 0xFF);
    let straight = weight.wrapping_add(left).wrapping_add(right);
    if dir.is_diagonal() { (straight.wrapping_mul(17) / 12) & !1 } else { straight }
}

#[inline(always)]
fn spread_row<S: Simd, const DIRS: u8>(
    simd: S,
    sheet: &mut DistanceSheet<u16>,
    steps: ChunkSteps<'_>,
    y: usize,
) -> u64 {
    let (ways, weights) = (&steps.ways.as_chunks::<CHUNK_SIDE>().0[y], &steps.weights.as_chunks::<CHUNK_SIDE>().0[y]);
    let words: [[u16; CHUNK_SIDE]; 2] = bytemuck::cast(steps.prices.as_chunks::<CHUNK_SIDE>().0[y]);
    let [low, high] = words.map(|words| u16x32::load_array(simd, words.map(u16::from_le)));
    let prices = [low.unzip_low(high).to_array(), low.unzip_high(high).to_array()];
    // What the neighbour in a direction pays to step onto each tile of the row.
    macro_rules! costs {
        ($dir:expr) => {{
            let mut costs = [0; CHUNK_SIDE];
            for x in 0..CHUNK_SIDE {
                let cost = step_cost(weights[x], [prices[0][x], prices[1][x]], $dir.opposite());
                costs[x] = if u16::from(ways[x]) & 1 << $dir.index() != 0 { cost } else { u16::MAX };
            }
            u16x32::load_array(simd, costs)
        }};
    }
    let far = u16x32::splat(simd, u16::MAX);
    let load = |row: &[u16; SPAN]| u16x32::load_array_ref(simd, row[1..].first_chunk().expect("a sheet has a halo"));
    let mut here = load(&sheet[y + 1]);
    macro_rules! scan {
        ($dir:expr, $shift:ident, $lane:expr, $halo:expr) => {{
            let costs = costs!($dir);
            // Most rows have all that one of the two directions can give.
            if $shift!(here.saturating_add(costs), 1).simd_lt(here).any_true() {
                let mut run = $shift!(costs, 1);
                scan!(@ $shift run 1 2 4 8 16);
                let _ = run;
            }
            let offer = here.saturating_add(costs).to_array()[$lane];
            sheet[y + 1][$halo] = sheet[y + 1][$halo].min(offer);
        }};
        (@ $shift:ident $run:ident $($tiles:literal)*) => {$(
            here = here.min($shift!(here, $tiles).saturating_add($run));
            $run = $run.saturating_add($shift!($run, $tiles));
        )*};
    }
    macro_rules! eastwards {
        ($row:expr, $tiles:literal) => {
            far.slide::<{ CHUNK_SIDE - $tiles }>($row)
        };
    }
    macro_rules! westwards {
        ($row:expr, $tiles:literal) => {
            $row.slide::<$tiles>(far)
        };
    }
    scan!(Dir::EAST, eastwards, CHUNK_SIDE - 1, SPAN - 1);
    scan!(Dir::WEST, westwards, 0, 0);
    sheet[y + 1][1..=CHUNK_SIDE].copy_from_slice(&here.to_array());

    let mut improved = 0;
    macro_rules! offer {
        ($row:literal, $straight:literal, $east:literal, $west:literal) => {
            let (row, mut offers) = (&mut sheet[y + $row], here.saturating_add(costs!(Dir::new($straight))));
            if DIRS == 8 {
                let [east, west] =
                    [here.saturating_add(costs!(Dir::new($east))), here.saturating_add(costs!(Dir::new($west)))];
                offers = offers.min(eastwards!(east, 1)).min(westwards!(west, 1));
                (row[0], row[SPAN - 1]) =
                    (row[0].min(west.to_array()[0]), row[SPAN - 1].min(east.to_array()[CHUNK_SIDE - 1]));
            }
            let there = load(row);
            improved |= u64::from(offers.simd_lt(there).any_true()) << $row;
            row[1..=CHUNK_SIDE].copy_from_slice(&offers.min(there).to_array());
        };
    }
    offer!(0, 3, 7, 6);
    offer!(2, 1, 4, 5);
    improved
}
