//! Loops over a whole cluster. They have no branches, so that the compiler can run them in vector lanes.

use super::LANES;

/// A bit for each lane that `holds`.
#[inline(always)]
pub(crate) fn lanes_where(holds: impl Fn(usize) -> bool) -> u64 {
    /// Gathers the low bits of eight bytes in the top one.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let bytes = each_lane(|lane| u8::from(holds(lane)));
    bytes
        .as_chunks()
        .0
        .iter()
        .rev()
        .fold(0, |lanes, &eight| lanes << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}

#[inline(always)]
pub(crate) fn each_lane<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut values = [T::default(); LANES];
    for (lane, slot) in values.iter_mut().enumerate() {
        *slot = value(lane);
    }
    values
}

/// `yes` or `no`, both already worked out.
#[inline(always)]
pub(crate) fn select<T: Copy>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}
