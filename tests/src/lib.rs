//! Scenes and oracles that the tests share.

pub mod allocations;
pub mod case;
pub mod referee;
