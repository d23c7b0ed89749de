//! Sorts keys, such as the grid cells of agents, into a permutation. The engine sorts only to speed things up.
//!
//! The sort is stable, so every correct algorithm gives the same bytes.

mod call;
mod count;
mod cpu;
mod digits;
#[cfg(feature = "gpu")]
pub(crate) mod gpu;
mod pass;
pub mod reference;
mod scan;
mod scatter;

pub use call::Sorted;
pub(crate) use cpu::{RadixSort, SortBuffers};

/// A sort in progress, from [`Compute::sort`](crate::Compute::sort).
pub type SortTask = crate::KernelTask<RadixSort>;
