//! SIMD helpers: loops over a whole cluster. They have no branches, so that the compiler can run them in vector lanes.
//!
//! The compiler takes as many lanes at a time as fit a loop's widest type, so give narrow values loops of their own.

/// The members of a cluster. A `u64` has a bit for each.
pub(crate) const LANES: usize = 64;

/// A bit for each lane that `holds`.
#[inline(always)]
pub(crate) fn lanes_where(holds: impl Fn(usize) -> bool) -> u64 {
    top_bits(&each_lane(
        #[inline(always)]
        |lane| select(holds(lane), u8::MAX, 0),
    ))
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[allow(unsafe_code)]
fn top_bits(bytes: &[u8; LANES]) -> u64 {
    let mut lanes = 0;
    for (index, &sixteen) in bytes.as_chunks::<16>().0.iter().enumerate() {
        // SAFETY: every x86-64 has SSE2.
        let bits = unsafe { std::arch::x86_64::_mm_movemask_epi8(bytemuck::cast(sixteen)) };
        lanes |= u64::from(bits as u16) << (16 * index);
    }
    lanes
}

#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
#[inline(always)]
fn top_bits(bytes: &[u8; LANES]) -> u64 {
    use std::arch::wasm32::{u8x16_bitmask, u64x2};
    let mut lanes = 0;
    for (index, &sixteen) in bytes.as_chunks::<16>().0.iter().enumerate() {
        let [low, high] = bytemuck::cast(sixteen);
        lanes |= u64::from(u8x16_bitmask(u64x2(low, high))) << (16 * index);
    }
    lanes
}

#[cfg(not(any(target_arch = "x86_64", all(target_arch = "wasm32", target_feature = "simd128"))))]
#[inline(always)]
fn top_bits(bytes: &[u8; LANES]) -> u64 {
    /// Gathers the top bits of eight bytes in the top one.
    const GATHER: u64 = 0x0002_0408_1020_4081;
    let mut lanes = 0;
    for (index, &eight) in bytes.as_chunks().0.iter().enumerate() {
        lanes |= (u64::from_le_bytes(eight) & u64::from_le_bytes([0x80; 8])).wrapping_mul(GATHER) >> 56 << (8 * index);
    }
    lanes
}

#[inline(always)]
pub(crate) fn each_lane<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// Sets each lane of `column` to `value` where `changes` holds.
#[inline(always)]
pub(crate) fn blend<T: Copy>(column: &mut [T; LANES], changes: &[bool; LANES], value: impl Fn(usize) -> T) {
    // In place, this would become masked stores, which narrow types do not have.
    let mut blended = *column;
    for (lane, slot) in blended.iter_mut().enumerate() {
        *slot = select(changes[lane], value(lane), column[lane]);
    }
    *column = blended;
}

/// `yes` or `no`, without a branch.
#[inline(always)]
pub(crate) fn select<T: Copy>(condition: bool, yes: T, no: T) -> T {
    std::hint::select_unpredictable(condition, yes, no)
}

/// The inverse of [`lanes_where`]: 1 for each lane whose bit is set, and else 0.
#[inline(always)]
pub(crate) fn each_bit(lanes: u64) -> [u8; LANES] {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let mut bits = [[0; 8]; 8];
    for (bits, byte) in bits.iter_mut().zip(lanes.to_le_bytes()) {
        let own_bits = (u64::from(byte) * ONES) & u64::from_le_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
        *bits = ((own_bits + 0x7F * ONES) >> 7 & ONES).to_le_bytes();
    }
    bytemuck::cast(bits)
}
