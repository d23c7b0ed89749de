//! Sorts keys, such as the grid cells of agents, into a permutation.
//!
//! The sort is stable, so every correct algorithm gives the same bytes.

mod digits;
#[cfg(feature = "gpu")]
pub(crate) mod dispatch;
mod pass;
mod twin;

pub(crate) use twin::{Radix, Spare};

/// A sort in progress, from [`Compute::sort`](crate::Compute::sort).
pub type SortTask = crate::KernelTask<Radix>;

/// The result of a sort.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sorted {
    /// The indices of the keys, by ascending key and then by ascending index.
    pub order: Vec<u32>,
    /// The input, unchanged, handed back so that its memory can be used again.
    pub keys: Vec<u32>,
}
