//! Tests a few queries against one short list of candidates, eight at a time.
//!
//! Offsets are quantised to 16 bits, where one instruction squares and adds two axes. That loses up to one unit on each
//! axis, so the quantised distance decides only for candidates that are clearly in or out. A query with a candidate in
//! between is done again exactly, so this only speeds things up. Agents stand on whole tiles, which quantise without
//! loss, so among them no query is done twice.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x8, i64x4, mask32x8, u32x8};

use super::answers::HitBuffer;
use super::candidates::{CandidateList, OffsetBox, axis_count};
use super::probes::{Probe, ProbeParameters};
use crate::base::geometry::axes;
use crate::queries::spatial::vectors::{VECTOR_LANES, compress};

/// An `x` that is beyond every radius, for lanes that hold nobody.
const NOBODY: i32 = 0x8000;

/// The hits of so many vectors can be counted in a byte, and a byte needs no bounds check as an index into `RUN_ROOM`.
const RUN_VECTORS: usize = 31;
const RUN_ROOM: usize = 256 + VECTOR_LANES;

/// Working memory: the candidates, quantised.
#[derive(Default)]
pub(super) struct Leaf {
    vectors: Vec<QuantisedVector>,
}

/// The quantised corners of eight candidates. A corner is two words:
///
/// ```text
///  31    16 15     0    31    16 15     0
/// |   y    |   x    |  |   0    |   z    |
/// ```
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct QuantisedVector {
    ids: [i32; VECTOR_LANES],
    low: [[i32; VECTOR_LANES]; 2],
    high: [[i32; VECTOR_LANES]; 2],
}

/// Quantises offsets in a window: `(offset >> shift) - base`.
struct Quantiser {
    shift: u32,
    base: [i32; 3],
}

/// What a quantised squared distance says, for one radius.
struct Thresholds<S: Simd> {
    radius: i32,
    /// Below this it is a hit.
    sure: i32x8<S>,
    /// From `sure` on, so many values may be a hit or a miss.
    doubtful: u32x8<S>,
}

impl Leaf {
    /// All the candidates must touch `window`, and it must hold the probes' balls.
    #[inline(always)]
    pub fn answer<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        (candidates, window): (&CandidateList<'_>, &OffsetBox),
        (probes, parameters): (&[Probe], &[ProbeParameters]),
        probe_bits: i32,
        buffer: &mut HitBuffer,
    ) {
        let quantiser = Quantiser::new(window, DEEP);
        let all_bits = self.quantise::<S, DEEP, BOXY>(simd, candidates, window, &quantiser) | probe_bits;
        let (vectors, is_exact) =
            (&self.vectors[..candidates.vector_count()], all_bits.trailing_zeros() >= quantiser.shift);
        let mut thresholds =
            Thresholds::new(simd, parameters[probes[0].parameters as usize].radius, &quantiser, is_exact);
        let mut writer = buffer.writer(probes.len() * candidates.len + VECTOR_LANES + RUN_ROOM);
        for probe in probes {
            let ProbeParameters { key, radius, .. } = parameters[probe.parameters as usize];
            if radius != thresholds.radius {
                thresholds = Thresholds::new(simd, radius, &quantiser, is_exact);
            }
            let [x, y, z] = axes(|axis| (probe.at[axis] >> quantiser.shift) - quantiser.base[axis]);
            let centre = [i32x8::splat(simd, x | y << 16), i32x8::splat(simd, z)];
            let (hits, mut total, mut closest_call) = (writer.room(), 0, u32x8::splat(simd, u32::MAX));
            for run in vectors.chunks(RUN_VECTORS) {
                let (hits, mut count) = (hits[total..].first_chunk_mut::<RUN_ROOM>().expect("there is room"), 0_u8);
                for vector in run {
                    let mut excess = vector.squares::<S, BOXY>(simd, 0, centre[0]) - thresholds.sure;
                    if DEEP {
                        excess += vector.squares::<S, BOXY>(simd, 1, centre[1]);
                    }
                    closest_call = closest_call.min(excess.bitcast::<u32x8<S>>());
                    let lanes = excess.simd_lt(0).to_bitmask() as u8;
                    let ids = compress(simd, i32x8::load_array(simd, vector.ids), lanes);
                    ids.store_slice(bytemuck::cast_slice_mut(&mut hits[count.into()..][..VECTOR_LANES]));
                    count += lanes.count_ones() as u8;
                }
                total += usize::from(count);
            }
            if closest_call.simd_lt(thresholds.doubtful).any_true() {
                total = answer_exactly::<S, DEEP, BOXY>(simd, candidates, probe.at, radius, hits);
            }
            writer.end_list(key, total);
        }
    }

    /// Returns the bitwise OR of the candidates' offsets, which shows whether any bit was lost.
    #[inline(always)]
    fn quantise<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        candidates: &CandidateList<'_>,
        window: &OffsetBox,
        quantiser: &Quantiser,
    ) -> i32 {
        if self.vectors.len() < candidates.vector_count() {
            self.vectors.resize(candidates.vector_count(), QuantisedVector::default());
        }
        let (zero, mut all_bits) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
        for (index, quantised) in self.vectors[..candidates.vector_count()].iter_mut().enumerate() {
            let vector = candidates.vector::<S, BOXY>(simd, index);
            let is_used = vector.is_used();
            for axis in 0..axis_count(DEEP) {
                all_bits |= is_used.select(vector.low[axis] | vector.high[axis], zero);
            }
            quantised.ids = vector.ids.to_array();
            quantiser.pack::<S, DEEP, BOXY>(simd, vector.low, is_used, window, &mut quantised.low);
            if BOXY {
                quantiser.pack::<S, DEEP, BOXY>(simd, vector.high, is_used, window, &mut quantised.high);
            }
        }
        all_bits.to_array().into_iter().fold(0, |all, bits| all | bits)
    }
}

impl QuantisedVector {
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

impl Quantiser {
    /// Leaves 15 bits of each offset, or 14 where the sum of three squares must fit.
    #[inline(always)]
    fn new(window: &OffsetBox, is_deep: bool) -> Quantiser {
        let side = (0..axis_count(is_deep)).map(|axis| window.high[axis].abs_diff(window.low[axis])).fold(0, u32::max);
        // The two ends are rounded separately, which can add a unit.
        let shift = (u32::BITS - (side + side / 1024 + 1).leading_zeros()).saturating_sub(15 - u32::from(is_deep));
        Quantiser { shift, base: axes(|axis| window.low[axis] >> shift) }
    }

    #[inline(always)]
    fn pack<S: Simd, const DEEP: bool, const BOXY: bool>(
        &self,
        simd: S,
        mut corner: [i32x8<S>; 3],
        is_used: mask32x8<S>,
        window: &OffsetBox,
        words: &mut [[i32; VECTOR_LANES]; 2],
    ) {
        for (axis, offsets) in corner.iter_mut().enumerate() {
            if BOXY {
                // Clamping a box to the window keeps its nearest point to each probe, since all probes are inside.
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

impl<S: Simd> Thresholds<S> {
    #[inline(always)]
    fn new(simd: S, radius: i32, quantiser: &Quantiser, is_exact: bool) -> Thresholds<S> {
        // A quantised distance is off by less than √3, so near the radius its square is off by less than this.
        let error = if is_exact { 0 } else { 4 * (radius >> quantiser.shift) + 8 };
        let square = (i64::from(radius).pow(2) >> (2 * quantiser.shift)) as i32;
        Thresholds {
            radius,
            sure: i32x8::splat(simd, square - error + 1),
            doubtful: u32x8::splat(simd, 2 * error as u32),
        }
    }
}

#[inline(always)]
fn answer_exactly<S: Simd, const DEEP: bool, const BOXY: bool>(
    simd: S,
    candidates: &CandidateList<'_>,
    at: [i32; 3],
    radius: i32,
    hits: &mut [u32],
) -> usize {
    let mut count = 0;
    for index in 0..candidates.vector_count() {
        let vector = candidates.vector::<S, BOXY>(simd, index);
        let mut excess = [i64x4::splat(simd, -i64::from(radius).pow(2) - 1); 2];
        for (axis, &at) in at.iter().enumerate().take(axis_count(DEEP)) {
            let gaps = vector.low[axis].max(at).min(vector.high[axis]) - at;
            let (first, second) = gaps.widening_mul(gaps);
            excess = [excess[0] + first, excess[1] + second];
        }
        let near = excess[0].simd_lt(0).to_bitmask() | excess[1].simd_lt(0).to_bitmask() << 4;
        let lanes = (near & vector.is_used().to_bitmask()) as u8;
        compress(simd, vector.ids, lanes).store_slice(bytemuck::cast_slice_mut(&mut hits[count..count + VECTOR_LANES]));
        count += lanes.count_ones() as usize;
    }
    count
}
