//! The input and the output of a congestion update.

use std::sync::Arc;

use throng_primitives::{CHUNK_SIDE, CHUNK_TILES};

/// The occupied tiles of a chunk and of the halo of tiles around it. Bit `x + 1` of row `y + 1` stands for `(x, y)`.
pub type OccupiedRows = [u64; CHUNK_SIDE + 2];

/// For each tile, five counters of [`COUNTER_BITS`] bits: the agents seen with each heading, and those that stalled.
///
/// ```text
///  31 30 29    24 23    18 17    12 11     6 5      0
/// |     | stalls | north  |  west  | south  |  east  |
/// ```
pub type Traffic = [u32; CHUNK_TILES];

/// For each of the five counters of [`Traffic`], its running average on each tile.
pub type Averages = [[u16; CHUNK_TILES]; 5];

/// For each tile, the price of entering it with each heading.
pub type PricePage = [[u8; 4]; CHUNK_TILES];

/// The width of a counter in [`Traffic`].
pub const COUNTER_BITS: u32 = 6;

/// The source of a chunk whose previous averages are all zero.
pub const NO_SOURCE: u32 = u32::MAX;

/// The chunks to price, and the policy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum CongestionInput {
    /// All four prices are `unit * min(3, agents within Manhattan distance 1)`, at most 255.
    Classic {
        /// Where the agents are, for each chunk.
        occupied: Vec<OccupiedRows>,
        /// The price of one agent.
        unit: u8,
    },
    /// Prices follow running averages of the traffic, as [`Weights`] describes.
    Averaged {
        /// What was seen since the previous update, for each chunk.
        traffic: Vec<Traffic>,
        /// The averages from the previous update.
        previous: Arc<Vec<Averages>>,
        /// For each chunk, its index in `previous`, or [`NO_SOURCE`].
        sources: Vec<u32>,
        /// The terms of the formula.
        weights: Weights,
    },
}

impl CongestionInput {
    pub(super) fn chunk_count(&self) -> usize {
        match self {
            Self::Classic { occupied, .. } => occupied.len(),
            Self::Averaged { traffic, .. } => traffic.len(),
        }
    }
}

/// The terms of the averaged policy. With `scale(x, w) = (x * w) >> 16`, and every sum and product saturating to 16
/// bits:
///
/// ```text
/// average  = scale(previous, keep) + count * gain
/// price[d] = min(cap, scale(average[opposite of d], opposing)
///                   + scale(average[left of d], crossing) + scale(average[right of d], crossing)
///                   + scale(average[d], following)
///                   + scale(average[stalls], stalled)
///                   - floor)
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Weights {
    /// The share of an average that outlasts an update, in 65,536ths.
    pub keep: u16,
    /// What each count adds to its average.
    pub gain: u16,
    /// The weight of traffic that comes the other way, in 65,536ths.
    pub opposing: u16,
    /// The weight of traffic from either side, in 65,536ths.
    pub crossing: u16,
    /// The weight of traffic that goes the same way, in 65,536ths.
    pub following: u16,
    /// The weight of stalls, in 65,536ths.
    pub stalled: u16,
    /// Taken off every price, so that light traffic is free.
    pub floor: u16,
    /// The highest price.
    pub cap: u8,
}

/// The result of an update, with one entry for each chunk of the input.
///
/// A GPU that made it keeps its own copy of each list, and uses that when the same `Arc` comes back as an input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CongestionOutput {
    /// The new averages. Empty under the classic policy.
    pub averages: Arc<Vec<Averages>>,
    /// The new prices.
    pub prices: Arc<Vec<PricePage>>,
    /// Whether the chunk has any average or price that is not zero.
    pub live: Vec<bool>,
}
