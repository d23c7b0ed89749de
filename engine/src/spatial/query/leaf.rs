//! Tests a few queries against one short list of candidates, eight at a time.
//!
//! Offsets are cut to 16 bits, where one instruction squares and adds two axes. That loses up to a step on each axis,
//! so the rough distance decides only those who are clearly in or out. A query with a candidate in between is done
//! again exactly. Agents stand on whole tiles and lose nothing, so ties among them leave no doubt.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x8, mask32x8};

use super::answers::Sheet;
use super::eights::{EIGHT, compress, load};
use super::join::Probe;
use super::pool::{Pool, Window, axis_count};
use crate::spatial::geometry::axes;

/// An `x` that is beyond every radius, for lanes that hold nobody.
const NOBODY: i32 = 0x8000;

/// The rough candidates.
#[derive(Default)]
pub(super) struct Leaf {
    eights: Vec<Rough>,
}

/// The corners of eight candidates, with `x` and `y` in one word and `z` in another.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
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

impl Leaf {
    /// All the candidates must touch `window`, and it must hold the probes' balls.
    #[inline(always)]
    pub fn answer<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        pool: &Pool,
        candidates: Range<usize>,
        window: &Window,
        probes: &[Probe],
        sheet: &mut Sheet,
    ) {
        let scale = Scale::new(window, DEEP);
        let all_bits = self.roughen::<S, DEEP, BOXY>(simd, pool, candidates.clone(), window, &scale);
        let eights = &self.eights[..candidates.len().div_ceil(EIGHT)];
        for probe in probes {
            let [x, y, z] = axes(|axis| (probe.at[axis] >> scale.shift) - scale.base[axis]);
            let centre = [i32x8::splat(simd, x | y << 16), i32x8::splat(simd, z)];
            let lost_bits =
                (all_bits | probe.at[0] | probe.at[1] | if DEEP { probe.at[2] } else { 0 }) & ((1 << scale.shift) - 1);
            // A rough distance is off by less than √3, so near the radius its square is off by less than this.
            let error = if lost_bits == 0 { 0 } else { 4 * (probe.radius >> scale.shift) + 8 };
            let limit = (i64::from(probe.radius).pow(2) >> (2 * scale.shift)) as i32;
            let (surely_in, surely_out) =
                (i32x8::splat(simd, limit - error + 1), i32x8::splat(simd, limit + error + 1));
            sheet.add(
                probe.key,
                eights.len() * EIGHT,
                #[inline(always)]
                |hits| {
                    let (mut count, mut doubts) = (0, mask32x8::splat(simd, false));
                    for eight in eights {
                        let mut distances = eight.squares::<S, BOXY>(simd, 0, centre[0]);
                        if DEEP {
                            distances += eight.squares::<S, BOXY>(simd, 1, centre[1]);
                        }
                        let near = distances.simd_lt(surely_out);
                        doubts |= near ^ distances.simd_lt(surely_in);
                        let lanes = near.to_bitmask() as u8;
                        let ids = compress(simd, i32x8::load_array(simd, eight.ids), lanes);
                        ids.store_slice(bytemuck::cast_slice_mut(&mut hits[count..count + EIGHT]));
                        count += lanes.count_ones() as usize;
                    }
                    if doubts.any_true() { exactly::<DEEP, BOXY>(pool, candidates.clone(), probe, hits) } else { count }
                },
            );
        }
    }

    /// Returns every bit that any of the candidates' offsets has.
    #[inline(always)]
    fn roughen<S: Simd, const DEEP: bool, const BOXY: bool>(
        &mut self,
        simd: S,
        pool: &Pool,
        candidates: Range<usize>,
        window: &Window,
        scale: &Scale,
    ) -> i32 {
        if self.eights.len() < candidates.len().div_ceil(EIGHT) {
            self.eights.resize(candidates.len().div_ceil(EIGHT), Rough::default());
        }
        let (zero, mut all_bits) = (i32x8::splat(simd, 0), i32x8::splat(simd, 0));
        for (eight, start) in self.eights.iter_mut().zip(candidates.clone().step_by(EIGHT)) {
            let is_used = i32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt((candidates.end - start) as i32);
            eight.ids = load(simd, &pool.ids, start).to_array();
            for (words, columns) in [(&mut eight.low, &pool.low), (&mut eight.high, pool.high::<BOXY>())]
                .into_iter()
                .take(1 + usize::from(BOXY))
            {
                let mut rough = [zero; 3];
                for axis in 0..axis_count(DEEP) {
                    let mut offsets = load(simd, &columns[axis], start);
                    all_bits |= is_used.select(offsets, zero);
                    if BOXY {
                        // What sticks out of the window is further from every probe than some of what is in it.
                        offsets = offsets.max(window.low[axis]).min(window.high[axis]);
                    }
                    rough[axis] = (offsets >> scale.shift) - scale.base[axis];
                }
                words[0] = is_used.select(rough[0] | rough[1] << 16, i32x8::splat(simd, NOBODY)).to_array();
                if DEEP {
                    words[1] = is_used.select(rough[2], zero).to_array();
                }
            }
        }
        all_bits.to_array().into_iter().fold(0, |all, bits| all | bits)
    }
}

impl Rough {
    /// The squared distances along the axes in one word.
    #[inline(always)]
    fn squares<S: Simd, const BOXY: bool>(&self, simd: S, word: usize, centre: i32x8<S>) -> i32x8<S> {
        let (centre, low): (i16x16<S>, i16x16<S>) =
            (centre.bitcast(), i32x8::load_array(simd, self.low[word]).bitcast());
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
}

#[inline(never)]
fn exactly<const DEEP: bool, const BOXY: bool>(
    pool: &Pool,
    candidates: Range<usize>,
    probe: &Probe,
    hits: &mut [u32],
) -> usize {
    let mut count = 0;
    for index in candidates {
        let squares = (0..axis_count(DEEP)).map(|axis| {
            let nearest = probe.at[axis].max(pool.low[axis][index]).min(pool.high::<BOXY>()[axis][index]);
            i64::from(probe.at[axis] - nearest).pow(2)
        });
        hits[count] = pool.ids[index] as u32;
        count += usize::from(squares.sum::<i64>() <= i64::from(probe.radius).pow(2));
    }
    count
}
