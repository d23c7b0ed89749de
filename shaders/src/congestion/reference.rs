//! The plain version of the averaged policy.

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

use super::{Averages, COUNTER_BITS, Lanes, PricePage, Traffic, Weights};

/// The formula of [`Weights`], tile by tile.
pub fn update_chunk(
    traffic: &Traffic,
    lanes: &Lanes,
    previous: &Averages,
    weights: Weights,
    averages: &mut Averages,
    prices: &mut PricePage,
) {
    let scale = |value: u16, weight: u16| (u32::from(value) * u32::from(weight)) >> 16;
    for tile in 0..CHUNK_TILES {
        let mut here = [0; 5];
        for counter in 0..5 {
            let count = (traffic[tile] >> (counter as u32 * COUNTER_BITS)) % (1 << COUNTER_BITS);
            let sum = scale(previous[counter][tile], weights.keep) + count * u32::from(weights.gain);
            here[counter] = sum.min(u16::MAX.into()) as u16;
            averages[counter][tile] = here[counter];
        }
        let is_in = |rows: &[u32; CHUNK_SIDE]| rows[tile / CHUNK_SIDE] >> (tile % CHUNK_SIDE) & 1 != 0;
        let density = (4 * here.into_iter().map(u32::from).sum::<u32>()).min(u16::MAX.into()) as u16;
        let square = |value: u16| scale(value, value) as u16;
        let tariff = if is_in(&lanes.narrow) {
            weights.narrow
        } else if is_in(&lanes.medium) {
            weights.medium
        } else {
            weights.wide
        };
        for heading in 0..4 {
            let sum = scale(here[(heading + 2) % 4], tariff.opposing)
                + scale(here[(heading + 1) % 4], tariff.crossing)
                + scale(here[(heading + 3) % 4], tariff.crossing)
                + scale(here[heading], tariff.following)
                + scale(here[4], tariff.stalled)
                + scale(square(square(density)), tariff.crowding)
                + if is_in(&lanes.against[heading]) { scale(density, weights.contraflow) } else { 0 };
            prices[tile][heading] =
                sum.min(u16::MAX.into()).saturating_sub(weights.floor.into()).min(weights.cap.into()) as u8;
        }
    }
}
