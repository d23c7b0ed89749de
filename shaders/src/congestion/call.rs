//! The input and the output of a congestion update.

use std::sync::Arc;

use throng_primitives::CHUNK_SIDE;

use super::{Lanes, PricePage, RunningAverages, SparseTraffic, Weights};

/// The occupied tiles of a chunk and of the halo of tiles around it. Bit `x + 1` of row `y + 1` stands for `(x, y)`.
pub type OccupiedRows = [u64; CHUNK_SIDE + 2];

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
        traffic: Arc<SparseTraffic>,
        /// For each chunk, its lanes.
        lanes: Vec<Lanes>,
        /// The averages from the previous update.
        previous: RunningAverages,
        /// For each chunk, its index in `previous`, or [`NO_SOURCE`](super::NO_SOURCE).
        sources: Vec<u32>,
        /// The terms of the formula.
        weights: Weights,
    },
}

impl CongestionInput {
    pub(super) fn chunk_count(&self) -> usize {
        match self {
            Self::Classic { occupied, .. } => occupied.len(),
            Self::Averaged { traffic, .. } => traffic.chunk_count(),
        }
    }
}

/// The result of an update, with one entry for each chunk of the input.
///
/// A GPU that made it keeps its own copy of each list, and uses that when the list comes back as an input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CongestionOutput {
    /// The new averages. Empty under the classic policy.
    pub averages: RunningAverages,
    /// The new prices.
    pub prices: Arc<Vec<PricePage>>,
    /// The sum of each chunk's prices.
    pub price_sums: Vec<u32>,
}
