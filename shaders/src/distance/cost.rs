//! What a step costs. `common.wgsl` has the same formula.

use super::Dir;
use crate::CHUNK_TILES;
use crate::congestion::Prices;

/// The cost of a straight step on plain ground. Every cost is even.
pub const STEP_COST: u16 = 24;

/// The prices of a chunk without traffic.
pub static FREE: Prices = [[0; 4]; CHUNK_TILES];

/// The cost of a diagonal step where a straight one costs `straight`. 17/12 is within 0.2% of √2.
#[inline]
pub const fn diagonal_cost(straight: u32) -> u32 {
    (straight * 17 / 12) & !1
}

/// The cost of a step in `dir` onto a tile with this weight and these prices.
#[inline(always)]
pub fn step_cost(weight: u16, prices: [u8; 4], dir: Dir) -> u32 {
    packed_step_cost(weight, u32::from_le_bytes(prices), dir)
}

/// The same with the prices in one word, which suits vector lanes.
#[inline(always)]
pub(super) fn packed_step_cost(weight: u16, prices: u32, dir: Dir) -> u32 {
    let [left, right] = dir.parts();
    let price = |part: Dir| prices >> (part.index() % 4 * 8) & 0xFF;
    let straight = u32::from(weight) + price(left) + price(right);
    if dir.is_diagonal() { diagonal_cost(straight) } else { straight }
}
