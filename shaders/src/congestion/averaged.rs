//! The averaged policy on the CPU. All of it fits 16-bit vector lanes: multiply-high, saturating add and minimum.

use std::hint::select_unpredictable;

use multiversion::multiversion;
use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use super::{Averages, COUNTER_BITS, Lanes, PricePage, Tariff, Traffic, Weights, price_sum};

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
fn price(averages: [u16; 5], heading: usize, tariff: Tariff, is_against: bool, weights: Weights) -> u16 {
    let density = averages.into_iter().fold(0, u16::saturating_add);
    let density = density.saturating_add(density).saturating_add(density).saturating_add(density);
    let square = scale(density, density);
    scale(averages[(heading + 2) % 4], tariff.opposing)
        .saturating_add(scale(averages[(heading + 1) % 4], tariff.crossing))
        .saturating_add(scale(averages[(heading + 3) % 4], tariff.crossing))
        .saturating_add(scale(averages[heading], tariff.following))
        .saturating_add(scale(averages[STALLS], tariff.stalled))
        .saturating_add(scale(scale(square, square), tariff.crowding))
        .saturating_add(scale(density, if is_against { weights.contraflow } else { 0 }))
        .saturating_sub(weights.floor)
        .min(weights.cap.into())
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn average_chunk(traffic: &Traffic, previous: &Averages, weights: Weights, averages: &mut Averages) {
    // The division is hidden from the compiler, which would turn the comparison with it into an overflow check on a
    // product. That has no vector form.
    let largest_count = std::hint::black_box(u16::MAX / weights.gain.max(1));
    for (counter, (averages, previous)) in (0..).zip(averages.iter_mut().zip(previous)) {
        for tile in 0..CHUNK_TILES {
            let count = (traffic[tile] >> (counter * COUNTER_BITS)) % (1 << COUNTER_BITS);
            averages[tile] = average(previous[tile], count as u16, largest_count, weights);
        }
    }
}

/// Returns the sum of the prices.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
pub(super) fn price_chunk(averages: &Averages, lanes: &Lanes, weights: Weights, prices: &mut PricePage) -> u32 {
    let [east, south, west, north, stalls] = averages;
    let [narrow_terms, medium_terms, wide_terms] = [weights.narrow, weights.medium, weights.wide].map(Tariff::terms);
    for y in 0..CHUNK_SIDE {
        let (narrow, medium, against) =
            (lanes.narrow[y], lanes.medium[y], lanes.against.each_ref().map(|rows| rows[y]));
        for x in 0..CHUNK_SIDE {
            let (tile, is_in) = (y * CHUNK_SIDE + x, |row: u32| row >> x & 1 != 0);
            let here = [east[tile], south[tile], west[tile], north[tile], stalls[tile]];
            let wider = |index: usize| select_unpredictable(is_in(medium), medium_terms[index], wide_terms[index]);
            let term = |index: usize| select_unpredictable(is_in(narrow), narrow_terms[index], wider(index));
            let tariff = Tariff::new([term(0), term(1), term(2), term(3), term(4)]);
            let price = |heading: usize| price(here, heading, tariff, is_in(against[heading]), weights);
            // Packed by hand, because a loop that stores single bytes vectorises badly.
            let pair = |heading| u32::from(price(heading) | price(heading + 1) << 8);
            prices[tile] = (pair(0) | pair(2) << 16).to_le_bytes();
        }
    }
    price_sum(prices)
}
