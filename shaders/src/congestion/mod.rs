//! Turns what agents did on each tile into prices for entering it. This decides results.
//!
//! Headings are in the order east, south, west, north throughout.

mod averaged;
mod call;
mod classic;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;
pub mod reference;

pub use call::{
    Averages, COUNTER_BITS, CongestionInput, CongestionOutput, Lanes, NO_SOURCE, OccupiedRows, PricePage, Tariff,
    Traffic, Weights,
};
pub(crate) use cpu::CongestionUpdate;

/// A congestion update in progress, from [`Compute::congestion`](crate::Compute::congestion).
pub type CongestionTask = crate::KernelTask<CongestionUpdate>;
