//! The averaged policy on the CPU. All of it fits 16-bit vector lanes: multiply-high, saturating add and minimum.

use multiversion::multiversion;
use throng_primitives::CHUNK_TILES;

use super::{Averages, COUNTER_BITS, PricePage, Traffic, Weights};

const STALLS: usize = 4;

// The formula is these three functions. `averaged.wgsl` has the same three.

#[inline(always)]
fn scale(value: u16, weight: u16) -> u16 {
    ((u32::from(value) * u32::from(weight)) >> 16) as u16
}

#[inline(always)]
fn average(previous: u16, count: u16, largest_count: u16, weights: Weights) -> u16 {
    // A saturating product would widen the lanes.
    let gained = if count > largest_count { u16::MAX } else { count.wrapping_mul(weights.gain) };
    scale(previous, weights.keep).saturating_add(gained)
}

#[inline(always)]
fn price(averages: [u16; 5], heading: usize, weights: Weights) -> u16 {
    scale(averages[(heading + 2) % 4], weights.opposing)
        .saturating_add(scale(averages[(heading + 1) % 4], weights.crossing))
        .saturating_add(scale(averages[(heading + 3) % 4], weights.crossing))
        .saturating_add(scale(averages[heading], weights.following))
        .saturating_add(scale(averages[STALLS], weights.stalled))
        .saturating_sub(weights.floor)
        .min(weights.cap.into())
}

/// Averages and prices one chunk, and says whether any of its values is above zero.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn update_chunk(
    traffic: &Traffic,
    previous: &Averages,
    weights: Weights,
    averages: &mut Averages,
    prices: &mut PricePage,
) -> bool {
    // The division is hidden from the compiler, which would turn the comparison with it into an overflow check on a
    // product. That has no vector form.
    let largest_count = std::hint::black_box(u16::MAX / weights.gain.max(1));
    let mut any_average = 0;
    for (counter, (averages, previous)) in (0..).zip(averages.iter_mut().zip(previous)) {
        for tile in 0..CHUNK_TILES {
            let count = (traffic[tile] >> (counter * COUNTER_BITS)) % (1 << COUNTER_BITS);
            averages[tile] = average(previous[tile], count as u16, largest_count, weights);
            any_average |= averages[tile];
        }
    }
    let [east, south, west, north, stalls] = &*averages;
    for tile in 0..CHUNK_TILES {
        let here = [east[tile], south[tile], west[tile], north[tile], stalls[tile]];
        // Packed by hand, because a loop that stores single bytes vectorises badly.
        let pair = |heading| u32::from(price(here, heading, weights) | price(here, heading + 1, weights) << 8);
        prices[tile] = (pair(0) | pair(2) << 16).to_le_bytes();
    }
    // Without an average there is no price.
    any_average != 0
}
