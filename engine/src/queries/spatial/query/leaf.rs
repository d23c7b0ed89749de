//! Tests a few queries against one short list of candidates, eight at a time.
//!
//! Offsets are cut to 16 bits, where one instruction squares and adds two axes. That loses up to a step on each axis,
//! so the rough distance decides only those who are clearly in or out. A query with a candidate in between is done
//! again exactly. Agents stand on whole tiles and lose nothing, so ties among them leave no doubt.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x8, i64x4, mask32x8, u32x8};

use super::answers::Sheet;
use super::pool::{List, Window, axis_count};
use super::probes::{Errand, Probe};
use crate::base::geometry::axes;
use crate::queries::spatial::eights::{EIGHT, compress};

/// An `x` that is beyond every radius, for lanes that hold nobody.
const NOBODY: i32 = 0x8000;

/// The hits of so many eights can be counted in a byte, which needs no bounds check in an array of `RUN_ROOM`.
const RUN_EIGHTS: usize = 31;
const RUN_ROOM: usize = 256 + EIGHT;

/// The rough candidates.
#[derive(Default)]
pub(super) struct Leaf {
    eights: Vec<Rough>,
}

/// The corners of eight candidates, with `x` and `y` in one word and `z` in another.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Rough {
    ids: [i32; EIGHT],
    low: [[i32; EIGHT]; 2],
    high: [[i32; EIGHT]; 2],
}

/// Turns offsets in a window into rough ones.
struct Scale {
    shift: u32,
    base: [i32; 3],
}

/// What a rough squared distance says, for one radius.
struct Limits<S: Simd> {
    radius: i32,
    /// Below this it is a hit.
    sure: i32x8<S>,
    /// From there on, so many values may be either.
    doubtful: u32x8<S>,
}

impl Leaf {
    /// All the candidates must touch `window`, and it must hold the probes' balls.
    #[inline(always)]
    pub fn answer<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        (candidates, window): (&List<'_>, &Window),
        (probes, errands): (&[Probe], &[Errand]),
        probe_bits: i32,
        sheet: &mut Sheet,
    ) {
        let scale = Scale::new(window, DEEP);
        let all_bits = self.roughen::<S, DEEP, BOXY>(simd, candidates, window, &scale) | probe_bits;
        let (eights, is_exact) = (&self.eights[..candidates.eight_count()], all_bits.trailing_zeros() >= scale.shift);
        let mut limits = Limits::new(simd, errands[probes[0].errand as usize].radius, &scale, is_exact);
        let mut writer = sheet.writer(probes.len() * candidates.len + EIGHT + RUN_ROOM);
        for probe in probes {
            let Errand { key, radius, .. } = errands[probe.errand as usize];
            if radius != limits.radius {
                limits = Limits::new(simd, radius, &scale, is_exact);
            }
            let [x, y, z] = axes(|axis| (probe.at[axis] >> scale.shift) - scale.base[axis]);
            let centre = [i32x8::splat(simd, x | y << 16), i32x8::splat(simd, z)];
            let (hits, mut total, mut closest_call) = (writer.room(), 0, u32x8::splat(simd, u32::MAX));
            for run in eights.chunks(RUN_EIGHTS) {
                let (hits, mut count) = (hits[total..].first_chunk_mut::<RUN_ROOM>().expect("there is room"), 0_u8);
                for eight in run {
                    let mut excess = eight.squares::<S, BOXY>(simd, 0, centre[0]) - limits.sure;
                    if DEEP {
                        excess += eight.squares::<S, BOXY>(simd, 1, centre[1]);
                    }
                    closest_call = closest_call.min(excess.bitcast::<u32x8<S>>());
                    let lanes = excess.simd_lt(0).to_bitmask() as u8;
                    let ids = compress(simd, i32x8::load_array(simd, eight.ids), lanes);
                    ids.store_slice(bytemuck::cast_slice_mut(&mut hits[count.into()..][..EIGHT]));
                    count += lanes.count_ones() as u8;
                }
                total += usize::from(count);
            }
            if closest_call.simd_lt(limits.doubtful).any_true() {
                total = exactly::<S, DEEP, BOXY>(simd, candidates, probe.at, radius, hits);
            }
            writer.end_list(key, total);
        }
    }

    /// Returns every bit that any of the candidates' offsets has.
    #[inline(always)]
    fn roughen<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        candidates: &List<'_>,
        window: &Window,
        scale: &Scale,
    ) -> i32 {
        if self.eights.len() < candidates.eight_count() {
            self.eights.resize(candidates.eight_count(), Rough::default());
        }
        let (zero, mut all_bits) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
        for (index, rough) in self.eights[..candidates.eight_count()].iter_mut().enumerate() {
            let eight = candidates.eight::<S, BOXY>(simd, index);
            let is_used = eight.is_used();
            for axis in 0..axis_count(DEEP) {
                all_bits |= is_used.select(eight.low[axis] | eight.high[axis], zero);
            }
            rough.ids = eight.ids.to_array();
            scale.pack::<S, DEEP, BOXY>(simd, eight.low, is_used, window, &mut rough.low);
            if BOXY {
                scale.pack::<S, DEEP, BOXY>(simd, eight.high, is_used, window, &mut rough.high);
            }
        }
        all_bits.to_array().into_iter().fold(0, |all, bits| all | bits)
    }
}

impl Rough {
    /// The squared distances along the axes in one word.
    #[inline(always)]
    fn squares<S: Simd, const BOXY: bool>(&self, simd: S, word: usize, centre: i32x8<S>) -> i32x8<S> {
        let centre: i16x16<S> = centre.bitcast();
        let low: i16x16<S> = i32x8::load_array(simd, self.low[word]).bitcast();
        let high: i16x16<S> = i32x8::load_array(simd, self.high[word]).bitcast();
        let gaps = centre.saturating_sub(if BOXY { centre.max(low).min(high) } else { low });
        gaps.pairwise_dot_product(gaps)
    }
}

impl Scale {
    /// Leaves 15 bits, or 14 where three squares must fit.
    #[inline(always)]
    fn new(window: &Window, is_deep: bool) -> Scale {
        let side = (0..axis_count(is_deep)).map(|axis| window.high[axis].abs_diff(window.low[axis])).fold(0, u32::max);
        // Rounding the two ends apart can add a step.
        let shift = (u32::BITS - (side + side / 1024 + 1).leading_zeros()).saturating_sub(15 - u32::from(is_deep));
        Scale { shift, base: axes(|axis| window.low[axis] >> shift) }
    }

    #[inline(always)]
    fn pack<S: Simd, const DEEP: bool, const BOXY: bool>(
        &self,
        simd: S,
        mut corner: [i32x8<S>; 3],
        is_used: mask32x8<S>,
        window: &Window,
        words: &mut [[i32; EIGHT]; 2],
    ) {
        for (axis, offsets) in corner.iter_mut().enumerate() {
            if BOXY {
                // What sticks out of the window is further from every probe than some of what is in it.
                *offsets = offsets.max(window.low[axis]).min(window.high[axis]);
            }
            *offsets = (*offsets >> self.shift) - self.base[axis];
        }
        words[0] = is_used.select(corner[0] | corner[1] << 16, i32x8::splat(simd, NOBODY)).to_array();
        if DEEP {
            words[1] = is_used.select(corner[2], i32x8::splat(simd, 0)).to_array();
        }
    }
}

impl<S: Simd> Limits<S> {
    #[inline(always)]
    fn new(simd: S, radius: i32, scale: &Scale, is_exact: bool) -> Limits<S> {
        // A rough distance is off by less than √3, so near the radius its square is off by less than this.
        let error = if is_exact { 0 } else { 4 * (radius >> scale.shift) + 8 };
        let square = (i64::from(radius).pow(2) >> (2 * scale.shift)) as i32;
        Limits { radius, sure: i32x8::splat(simd, square - error + 1), doubtful: u32x8::splat(simd, 2 * error as u32) }
    }
}

#[inline(always)]
fn exactly<S: Simd, const DEEP: bool, const BOXY: bool>(
    simd: S,
    candidates: &List<'_>,
    at: [i32; 3],
    radius: i32,
    hits: &mut [u32],
) -> usize {
    let mut count = 0;
    for index in 0..candidates.eight_count() {
        let eight = candidates.eight::<S, BOXY>(simd, index);
        let mut excess = [i64x4::splat(simd, -i64::from(radius).pow(2) - 1); 2];
        for (axis, &at) in at.iter().enumerate().take(axis_count(DEEP)) {
            let gaps = eight.low[axis].max(at).min(eight.high[axis]) - at;
            let (first, second) = gaps.widening_mul(gaps);
            excess = [excess[0] + first, excess[1] + second];
        }
        let near = excess[0].simd_lt(0).to_bitmask() | excess[1].simd_lt(0).to_bitmask() << 4;
        let lanes = (near & eight.is_used().to_bitmask()) as u8;
        compress(simd, eight.ids, lanes).store_slice(bytemuck::cast_slice_mut(&mut hits[count..count + EIGHT]));
        count += lanes.count_ones() as usize;
    }
    count
}
