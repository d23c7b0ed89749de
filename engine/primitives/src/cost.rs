//! What a step costs. This decides results, and the distance kernel's `common.wgsl` has the same formula.

use crate::Dir;

/// The cost of a straight step on plain ground. Every cost is even.
pub const STEP_COST: u16 = 24;

/// The cost of a diagonal step where a straight one costs `straight`. 17/12 is within 0.2% of √2.
#[inline]
pub const fn diagonal_cost(straight: u32) -> u32 {
    (straight * 17 / 12) & !1
}

/// The cost of a step in `dir` onto a tile, given the tile's weight and its price for each straight direction.
///
/// A straight step pays its direction's price twice, and a diagonal one pays for each of its two parts once.
#[inline(always)]
pub fn step_cost(weight: u16, prices: [u8; 4], dir: Dir) -> u32 {
    packed_step_cost(weight, u32::from_le_bytes(prices), dir)
}

/// [`step_cost`] with the prices in one word, which suits vector lanes.
///
/// ```text
///  31     24 23     16 15      8 7       0
/// |  north  |  west   |  south  |  east   |
/// ```
#[inline(always)]
pub fn packed_step_cost(weight: u16, prices: u32, dir: Dir) -> u32 {
    let [left, right] = dir.parts();
    let price = |part: Dir| prices >> (part.index() % 4 * 8) & 0xFF;
    let straight = u32::from(weight) + price(left) + price(right);
    if dir.is_diagonal() { diagonal_cost(straight) } else { straight }
}
