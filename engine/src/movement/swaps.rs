//! Whether agents may pass through each other.
//!
//! Snapshots and hashes hold a variant's position, so a new one goes last.

use serde::{Deserialize, Serialize};

/// When two agents may trade tiles in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("swap conflict", "edge conflict"))]
pub enum Swaps {
    /// One backs off to where there is room to pass.
    #[default]
    Never,
    /// Only once one has waited a while, and the other has nowhere else to go.
    InDeadlock,
    /// Whenever that suits them.
    Always,
}
