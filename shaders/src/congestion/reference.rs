//! The plain version of the averaged policy.

use throng_primitives::CHUNK_TILES;

use super::{Averages, COUNTER_BITS, PricePage, Traffic, Weights};

/// The formula of [`Weights`], tile by tile.
pub fn update_chunk(
    traffic: &Traffic,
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
        for heading in 0..4 {
            let sum = scale(here[(heading + 2) % 4], weights.opposing)
                + scale(here[(heading + 1) % 4], weights.crossing)
                + scale(here[(heading + 3) % 4], weights.crossing)
                + scale(here[heading], weights.following)
                + scale(here[4], weights.stalled);
            prices[tile][heading] =
                sum.min(u16::MAX.into()).saturating_sub(weights.floor.into()).min(weights.cap.into()) as u8;
        }
    }
}
