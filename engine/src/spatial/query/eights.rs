//! Packs the chosen ones of eight numbers together, with no branch.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u8x32};

pub(super) const EIGHT: usize = 8;

/// For each set of lanes, those lanes in order.
static CHOSEN: [[u8; EIGHT]; 256] = {
    let (mut table, mut index) = ([[0; EIGHT]; 256], 0);
    while index < 256 * EIGHT {
        let (lanes, lane) = (index / EIGHT, index % EIGHT);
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
    let bytes = i32x8::from_fn(simd, |lane| i32::from(chosen[lane]) * 0x0404_0404 + 0x0302_0100);
    values.swizzle_dyn(bytes.bitcast::<u8x32<S>>())
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute(_avx2: Avx2, values: [i32; EIGHT], chosen: i64) -> [i32; EIGHT] {
        use std::arch::x86_64::{_mm_cvtsi64_si128, _mm256_cvtepu8_epi32, _mm256_permutevar8x32_epi32};
        let indices = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(chosen));
        bytemuck::cast(_mm256_permutevar8x32_epi32(bytemuck::cast(values), indices))
    }
);

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, column: &[i32], start: usize) -> i32x8<S> {
    i32x8::from_slice(simd, &column[start..start + EIGHT])
}

/// The first `count` of eight lanes, or all.
#[inline(always)]
pub(super) fn first_lanes(count: usize) -> u8 {
    ((1_u32 << count.min(EIGHT)) - 1) as u8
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
            let chosen: Vec<_> = (0..EIGHT).filter(|lane| lanes >> lane & 1 != 0).map(|lane| values[lane]).collect();
            assert_eq!(packed[..chosen.len()], chosen);
        }
    }
}
