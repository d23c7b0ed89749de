//! The workloads that throng is timed on, and the plain code that it is timed against.
//!
//! `throng bench` and the repository's benchmarks share them, so that their figures can be compared.

pub mod kernels;
pub mod pibt;
pub mod radius;
