//! Scenes and oracles that the tests share.

pub mod allocations;
