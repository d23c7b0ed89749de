//! Workloads that the benchmarks share.

pub mod crowds;
pub mod scenes;
pub mod searches;
