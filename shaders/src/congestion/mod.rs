//! Turns what agents did on each tile into prices for entering it. This decides results.
//!
//! Headings are in the order east, south, west, north throughout.

mod averaged;
mod call;
mod classic;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
mod history;
pub mod reference;
mod terms;
pub(crate) mod traffic;

pub use call::{CongestionInput, CongestionOutput, OccupiedRows};
pub(crate) use cpu::CongestionUpdate;
pub use history::RunningAverages;
pub use terms::{Averages, Lanes, NO_SOURCE, PricePage, Tariff, Weights, price_sum};
pub use traffic::{COUNTER_BITS, SparseTraffic, Traffic};

/// A congestion update in progress, from [`Compute::congestion`](crate::Compute::congestion).
pub type CongestionTask = crate::KernelTask<CongestionUpdate>;
