//! The queries of a join, and how they are halved.

use fearless_simd::i32x4;
use fearless_simd::prelude::*;

use super::candidates::OffsetBox;
use crate::base::geometry::axes;
use crate::queries::spatial::cells::CellGrid;

/// Halving so few queries saves less than it costs.
const LEAF_PROBES: usize = 32;

/// The centre of a query in a join. Halving copies these, so they are kept to the size of one 128-bit vector.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Probe {
    /// From the corner of its cell, and at most a cell outside that.
    pub at: [i32; 3],
    /// An index into the join's list of them.
    pub parameters: u32,
}

/// All of a query but its centre.
#[derive(Clone, Copy)]
pub(super) struct ProbeParameters {
    pub key: u32,
    pub radius: i32,
    /// An index into the join's filters.
    pub filter: u32,
}

impl ProbeParameters {
    /// The radius, if it is small enough for a join: the offsets of all items in the clusters that it touches must fit
    /// 32 bits.
    #[inline]
    pub fn radius(radius: i64) -> Option<i32> {
        (0..=CellGrid::MAX_LENGTH.0 / 2).contains(&radius).then_some(radius as i32)
    }
}

/// The box around the centres of some probes.
pub(super) struct ProbeBounds {
    pub centres: OffsetBox,
    /// The bitwise OR of their offsets.
    pub bits: [i32; 3],
}

impl ProbeBounds {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, probes: &[Probe]) -> ProbeBounds {
        let [mut low, mut high, mut bits] = [i32::MAX, i32::MIN, 0].map(
            #[inline(always)]
            |value| i32x4::splat(simd, value),
        );
        for &probe in probes {
            let probe = i32x4::load_array(simd, bytemuck::cast(probe));
            (low, high, bits) = (low.min(probe), high.max(probe), bits | probe);
        }
        let three = |values: [i32; 4]| axes(|axis| values[axis]);
        ProbeBounds {
            centres: OffsetBox { low: three(low.to_array()), high: three(high.to_array()) },
            bits: three(bits.to_array()),
        }
    }

    #[inline(always)]
    pub fn window(&self, radius: i32) -> OffsetBox {
        let OffsetBox { low, high } = self.centres;
        OffsetBox { low: axes(|axis| low[axis] - radius), high: axes(|axis| high[axis] + radius) }
    }

    /// If that is worth doing, copies the probes to `halves` with those below the middle of the longest side first, and
    /// returns how many those are.
    #[inline(always)]
    pub fn halve(&self, probes: &[Probe], radius: i32, halves: &mut [Probe]) -> Option<usize> {
        let OffsetBox { low, high } = self.centres;
        let sides = axes(|axis| high[axis] - low[axis]);
        let axis = if sides[0] >= sides[1].max(sides[2]) { 0 } else { 1 + usize::from(sides[2] > sides[1]) };
        if probes.len() <= LEAF_PROBES || sides[axis] <= radius / 2 {
            return None;
        }
        let (middle, mut count) = (low[axis] + sides[axis] / 2, 0);
        for (left, probe) in (0..probes.len()).rev().zip(probes) {
            let is_low = probe.at[axis] <= middle;
            halves[count + std::hint::select_unpredictable(is_low, 0, left)] = *probe;
            count += usize::from(is_low);
        }
        Some(count)
    }
}
