//! What the averaged policy computes with.

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

/// For each of the five counters of [`Traffic`](super::Traffic), its running average on each tile.
pub type Averages = [[u16; CHUNK_TILES]; 5];

/// For each tile, the price of entering it with each heading.
pub type PricePage = [[u8; 4]; CHUNK_TILES];

/// The lanes of a chunk, as sets of tiles. Bit `x` of row `y` stands for `(x, y)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Lanes {
    /// For each heading, the tiles whose lane runs the other way.
    pub against: [[u32; CHUNK_SIDE]; 4],
    /// The tiles of passages that are too narrow for a crowd to mill in.
    pub narrow: [u32; CHUNK_SIDE],
    /// Those of streets, where two streams can pass. All other tiles are wide, and one in both sets is narrow.
    pub medium: [u32; CHUNK_SIDE],
}

/// The source of a chunk whose previous averages are all zero.
pub const NO_SOURCE: u32 = u32::MAX;

/// The terms of the averaged policy. With `scale(x, w) = (x * w) >> 16`, and every sum and product saturating to 16
/// bits:
///
/// ```text
/// average  = scale(previous, keep) + count * gain
/// density  = 4 * the sum of the five averages
/// price[d] = min(cap, scale(average[opposite of d], opposing)
///                   + scale(average[left of d], crossing) + scale(average[right of d], crossing)
///                   + scale(average[d], following)
///                   + scale(average[stalls], stalled)
///                   + scale(square(square(density)), crowding)
///                   + scale(density, contraflow), if d is against the tile's lane
///                   - floor)
/// ```
///
/// `square(x)` is `scale(x, x)`, and the [`Tariff`] is the one for the tile's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Weights {
    /// The share of an average that outlasts an update, in 65,536ths.
    pub keep: u16,
    /// What each count adds to its average.
    pub gain: u16,
    /// For tiles on open ground.
    pub wide: Tariff,
    /// For the tiles of [`Lanes::medium`].
    pub medium: Tariff,
    /// For the tiles of [`Lanes::narrow`].
    pub narrow: Tariff,
    /// The price of entering a tile against its lane, at full density.
    pub contraflow: u16,
    /// Taken off every price, so that light traffic is free.
    pub floor: u16,
    /// The highest price.
    pub cap: u8,
}

/// What each kind of traffic adds to a tile's price.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tariff {
    /// The weight of traffic that comes the other way, in 65,536ths.
    pub opposing: u16,
    /// The weight of traffic from either side, in 65,536ths.
    pub crossing: u16,
    /// The weight of traffic that goes the same way, in 65,536ths.
    pub following: u16,
    /// The weight of stalls, in 65,536ths.
    pub stalled: u16,
    /// The further price at full density. Half of that density pays a sixteenth.
    pub crowding: u16,
}

impl Tariff {
    /// The tariff with these terms, in the order of the fields.
    pub const fn new([opposing, crossing, following, stalled, crowding]: [u16; 5]) -> Tariff {
        Tariff { opposing, crossing, following, stalled, crowding }
    }

    /// The inverse of [`new`](Self::new).
    #[inline(always)]
    pub(crate) fn terms(self) -> [u16; 5] {
        [self.opposing, self.crossing, self.following, self.stalled, self.crowding]
    }
}

/// The sum of all prices in a chunk.
#[inline(always)]
pub fn price_sum(page: &PricePage) -> u32 {
    // A run of 256 bytes cannot overflow 16 bits, which are quicker to add in vector lanes.
    let sum_of = |run: &[u8; 256]| u32::from(run.iter().fold(0_u16, |sum, &price| sum + u16::from(price)));
    page.as_flattened().as_chunks().0.iter().map(sum_of).sum()
}
