//! Morton codes, which interleave the bits of coordinates so that what is near in space is mostly near in order.

/// The code of two coordinates below 256.
///
/// ```text
///  15 14       3  2  1  0
///  y7 x7 ...  y1 x1 y0 x0
/// ```
#[inline(always)]
pub fn encode_2d(x: u32, y: u32) -> u32 {
    // Both are spread at once, each in its own half of a word.
    let both = spread(x | y << 16, [(4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)]);
    (both | both >> 15) & 0xFFFF
}

/// The code of three coordinates below 256.
///
/// ```text
///  23 22 21       2  1  0
///  z7 y7 x7 ...  z0 y0 x0
/// ```
#[inline(always)]
pub fn encode_3d(x: u32, y: u32, z: u32) -> u32 {
    let spread = |axis| spread(axis, [(8, 0x00_F00F), (4, 0x0C_30C3), (2, 0x24_9249)]);
    spread(x) | spread(y) << 1 | spread(z) << 2
}

/// [`encode_3d`] for coordinates of any size, in 96 bits.
pub fn encode_3d_wide(x: u32, y: u32, z: u32) -> u128 {
    let code_of_byte = |byte: u32| {
        let [x, y, z] = [x, y, z].map(|axis| axis >> (8 * byte) & 0xFF);
        u128::from(encode_3d(x, y, z)) << (24 * byte)
    };
    (0..4).map(code_of_byte).sum()
}

/// Moves the bits of a byte apart. Each round splits every group of bits in two, by a shift and a mask.
#[inline(always)]
fn spread(bits: u32, [a, b, c]: [(u32, u32); 3]) -> u32 {
    let round = |bits: u32, (shift, mask): (u32, u32)| (bits | bits << shift) & mask;
    round(round(round(bits, a), b), c)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    fn bit_by_bit(axes: &[u32]) -> u128 {
        let bit = |index: usize| u128::from(axes[index % axes.len()] >> (index / axes.len()) & 1) << index;
        (0..32 * axes.len()).map(bit).sum()
    }

    #[test]
    fn codes_interleave_the_bits_of_the_axes() {
        let mut rng = Rng::new(1);
        for _ in 0..1000 {
            let [x, y, z] = [(); 3].map(|()| rng.next_u32());
            assert_eq!(encode_3d_wide(x, y, z), bit_by_bit(&[x, y, z]));
            let [x, y, z] = [x, y, z].map(|axis| axis % 256);
            assert_eq!(u128::from(encode_3d(x, y, z)), bit_by_bit(&[x, y, z]));
            assert_eq!(u128::from(encode_2d(x, y)), bit_by_bit(&[x, y]));
        }
    }
}
