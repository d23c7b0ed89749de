//! Workloads that the benchmarks share.

pub mod scenes;
pub mod searches;
