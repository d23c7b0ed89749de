//! The classic policy on the CPU. Neighbours are counted for a whole row at once, one bit a tile.

use multiversion::multiversion;
use throng_primitives::CHUNK_SIDE;

use super::{OccupiedRows, PricePage, price_sum};

/// Prices one chunk, and returns the sum of its prices.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn update_chunk(occupied: &OccupiedRows, unit: u8, prices: &mut PricePage) -> u32 {
    let [for_one, for_two, for_three] = [1, 2, 3].map(|agents| u32::from_ne_bytes([unit.saturating_mul(agents); 4]));
    for (&[above, row, below], prices) in occupied.array_windows().zip(prices.as_chunks_mut::<CHUNK_SIDE>().0) {
        // A bit for each tile of the row that has at least one, two or three agents on it and its four neighbours.
        let (mut one, mut two, mut three) = (0, 0, 0);
        for agents in [above >> 1, row, row >> 1, row >> 2, below >> 1] {
            three |= two & agents as u32;
            two |= one & agents as u32;
            one |= agents as u32;
        }
        for (x, prices) in prices.iter_mut().enumerate() {
            let price_if = |tiles: u32, price: u32| if tiles & (1 << x) == 0 { 0 } else { price };
            *prices = price_if(one, for_one).max(price_if(two, for_two)).max(price_if(three, for_three)).to_ne_bytes();
        }
    }
    price_sum(prices)
}
