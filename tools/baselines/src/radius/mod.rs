//! Points that move, and two ways to hand each its neighbours in every tick: throng's store, and a hash grid.

mod hash_grid;
mod movers;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use hash_grid::{HashGrid, Mover, in_runs, near};
pub use movers::{Distribution, Movers};

/// A sum over the pairs that a method has found.
#[derive(Debug, Default)]
pub struct PairSum(AtomicU64);

impl PairSum {
    /// Counts a point's neighbours.
    pub fn add(&self, id: u32, hits: &[u32]) {
        self.0.fetch_add(hits.iter().map(|&hit| u64::from(hit ^ id) + 1).sum(), Relaxed);
    }

    /// Whether both found the same pairs, but for those on the rim that floats round the other way.
    pub fn agrees_with(&self, other: &PairSum) -> bool {
        (self.0.load(Relaxed) as f64 / other.0.load(Relaxed) as f64 - 1.0).abs() < 1e-4
    }
}
