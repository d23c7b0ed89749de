//! Workloads that the benchmarks share.

pub mod scenes;
