//! SIMD helpers for vectors of eight 32-bit lanes. Every level of instructions gives the same numbers.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u8x32};

/// The lanes of one vector.
pub(super) const VECTOR_LANES: usize = 8;

pub(super) use throng_primitives::vectorised;

/// By a mask of lanes, the numbers of its set bits in order: the permutation that [`compress`] applies.
static CHOSEN: [[u8; VECTOR_LANES]; 256] = {
    let (mut table, mut index) = ([[0; VECTOR_LANES]; 256], 0);
    while index < 256 * VECTOR_LANES {
        let (lanes, lane) = (index / VECTOR_LANES, index % VECTOR_LANES);
        table[lanes][(lanes & ((1 << lane) - 1)).count_ones() as usize] = lane as u8;
        index += 1;
    }
    table
};

/// Moves the values in `lanes` to the front. The rest is undefined.
#[inline(always)]
pub(super) fn compress<S: Simd>(simd: S, values: i32x8<S>, lanes: u8) -> i32x8<S> {
    let chosen = CHOSEN[usize::from(lanes)];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return i32x8::load_array(simd, permute(avx2, values.to_array(), i64::from_le_bytes(chosen)));
    }
    // Lane `n` is the bytes `4n` to `4n + 3`.
    let bytes = i32x8::from_fn(simd, |lane| i32::from(chosen[lane]) * 0x0404_0404 + 0x0302_0100);
    values.swizzle_dyn(bytes.bitcast::<u8x32<S>>())
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute(_avx2: Avx2, values: [i32; VECTOR_LANES], chosen: i64) -> [i32; VECTOR_LANES] {
        use std::arch::x86_64::{_mm_cvtsi64_si128, _mm256_cvtepu8_epi32, _mm256_permutevar8x32_epi32};
        let indices = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(chosen));
        bytemuck::cast(_mm256_permutevar8x32_epi32(bytemuck::cast(values), indices))
    }
);

/// The vector at `index`, counting in vectors.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, column: &[i32], index: usize) -> i32x8<S> {
    i32x8::load_array_ref(simd, &column.as_chunks().0[index])
}

/// Transposes an 8 × 8 matrix.
#[inline(always)]
pub(super) fn transpose<S: Simd>(rows: [i32x8<S>; VECTOR_LANES]) -> [i32x8<S>; VECTOR_LANES] {
    shuffle(shuffle(shuffle(rows)))
}

#[inline(always)]
fn shuffle<S: Simd>([a, b, c, d, e, f, g, h]: [i32x8<S>; VECTOR_LANES]) -> [i32x8<S>; VECTOR_LANES] {
    let [(a, b), (c, d), (e, f), (g, h)] = [a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h)];
    [a, b, c, d, e, f, g, h]
}

/// As `array::from_fn`, which is not always inlined into vector code.
#[inline(always)]
pub(super) fn array_of_8<T>(value: impl Fn(usize) -> T) -> [T; VECTOR_LANES] {
    [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)]
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn every_level_packs_every_set_of_lanes() {
        for (level, lanes) in
            [Level::new(), Level::baseline()].into_iter().flat_map(|it| (0..=255).map(move |n| (it, n)))
        {
            let values = [10, -11, 12, i32::MIN, 14, 15, i32::MAX, 17];
            let packed = dispatch!(level, simd => compress(simd, i32x8::load_array(simd, values), lanes).to_array());
            let chosen: Vec<_> =
                (0..VECTOR_LANES).filter(|lane| lanes >> lane & 1 != 0).map(|lane| values[lane]).collect();
            assert_eq!(packed[..chosen.len()], chosen);
        }
    }
}
