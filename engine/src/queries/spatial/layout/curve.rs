//! The Morton curve through a cell, and sort keys made from it. They only speed things up.

use crate::base::morton;
use crate::queries::spatial::cells::CellGrid;

/// The kernel sorts keys of this length in two passes.
const QUICK_KEY_BITS: u32 = 22;

/// Fewer would leave a crowded cell's clusters overlapping.
const MIN_CURVE_BITS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(in crate::queries::spatial) struct MortonCurve {
    last: i32,
    shift: u32,
    /// Turns an offset that is cut to 16 bits by `shift` into 8 bits, with 16 of fraction.
    scale: u32,
    is_flat: bool,
}

impl MortonCurve {
    /// A place has this many bits for each of the grid's dimensions.
    pub const AXIS_BITS: u32 = 8;

    pub fn new(grid: &CellGrid) -> MortonCurve {
        let last = grid.side as i32 - 1;
        let shift = (i32::BITS - last.leading_zeros()).saturating_sub(16);
        let scale = (1 << (16 + MortonCurve::AXIS_BITS)) / ((last >> shift) as u32 + 1);
        MortonCurve { last, shift, scale, is_flat: grid.dimensions() == 2 }
    }

    /// How far along the curve an offset from the cell's corner is. One outside the cell is clamped to it.
    #[inline(always)]
    pub fn place(self, [x, y, z]: [i32; 3]) -> u32 {
        let step = |offset: i32| ((offset.max(0).min(self.last) >> self.shift) as u32 * self.scale) >> 16;
        if self.is_flat { morton::encode_2d(step(x), step(y)) } else { morton::encode_3d(step(x), step(y), step(z)) }
    }
}

/// Makes sort keys from a cell and the high bits of a place on the curve.
///
/// ```text
///  31                 curve_bits                                   0
/// | 0 | the cell, if `has_cell` | the place, less its `dropped_bits` |
/// ```
#[derive(Clone, Copy, Debug)]
pub(in crate::queries::spatial) struct SortKeys {
    curve: MortonCurve,
    dropped_bits: u32,
    curve_bits: u32,
    /// Whether the cell fits the key. If not, a key is the place alone.
    pub has_cell: bool,
}

impl SortKeys {
    pub fn new(grid: &CellGrid) -> SortKeys {
        let (cell_bits, dimensions) = (grid.cell_count().next_power_of_two().ilog2(), grid.dimensions());
        let all_bits = MortonCurve::AXIS_BITS * dimensions as u32;
        let curve_bits = QUICK_KEY_BITS.saturating_sub(cell_bits).clamp(MIN_CURVE_BITS, all_bits);
        let (curve, has_cell) = (MortonCurve::new(grid), cell_bits + curve_bits <= u32::BITS);
        SortKeys { curve, dropped_bits: all_bits - curve_bits, curve_bits, has_cell }
    }

    #[inline(always)]
    pub fn key(self, cell: u32, at: [i32; 3]) -> u32 {
        (if self.has_cell { cell << self.curve_bits } else { 0 }) | self.curve.place(at) >> self.dropped_bits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_interleave_the_bits_of_the_axes() {
        for (depth, dimensions) in [(256, 2), (512, 3)] {
            let curve = MortonCurve::new(&CellGrid::new((0, 0, 0), (256, 256, depth), 256).unwrap());
            for at in [[0, 0, 0], [255, 255, 255], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0xA5, 0x3C, 0x71]] {
                let bit = |index: usize| (at[index % dimensions] as u32 >> (index / dimensions) & 1) << index;
                assert_eq!(curve.place(at.map(|units: i32| units << 16)), (0..8 * dimensions).map(bit).sum::<u32>());
            }
        }
    }
}
