//! Boxes of space, and their place on the Morton curve.

use std::num::NonZeroU32;

use throng_primitives::morton;

/// A box in whole units of the game's choosing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bounds {
    /// The lowest corner, which is inside.
    pub low: [i32; 3],
    /// The highest corner, which is outside. A neighbour's `low` starts here.
    pub high: [i32; 3],
}

impl Bounds {
    /// The box from `low` up to `high`.
    pub const fn new(low: [i32; 3], high: [i32; 3]) -> Self {
        Self { low, high }
    }

    /// A rectangle, one unit deep at z = 0.
    pub const fn flat(low: [i32; 2], high: [i32; 2]) -> Self {
        Self { low: [low[0], low[1], 0], high: [high[0], high[1], 1] }
    }

    pub(super) fn is_empty(&self) -> bool {
        (0..3).any(|axis| self.low[axis] >= self.high[axis])
    }

    /// Whether the boxes overlap or share part of a face. An edge or a corner is not enough.
    pub(super) fn adjoins(&self, other: &Self) -> bool {
        let overlaps =
            [0, 1, 2].map(|axis| self.high[axis].min(other.high[axis]).cmp(&self.low[axis].max(other.low[axis])));
        overlaps.iter().all(|overlap| overlap.is_ge()) && overlaps.iter().filter(|overlap| overlap.is_eq()).count() <= 1
    }

    /// Whether `point` is no further than `reach` from the box, in a straight line.
    pub(super) fn is_within(&self, reach: u32, point: [i32; 3]) -> bool {
        let gap = |axis: usize| u128::from(point[axis].abs_diff(point[axis].clamp(self.low[axis], self.high[axis])));
        (0..3).map(|axis| gap(axis).pow(2)).sum::<u128>() <= u128::from(reach).pow(2)
    }

    /// Interleaves the bits of the cell that holds the centre (Morton), with x lowest.
    pub(super) fn morton_key(&self, cell_size: NonZeroU32) -> u128 {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let twice_centre = i64::from(self.low[axis]) + i64::from(self.high[axis]);
            (twice_centre.div_euclid(2 * i64::from(cell_size.get())) - i64::from(i32::MIN)) as u32
        });
        morton::encode_3d_wide(x, y, z)
    }
}
