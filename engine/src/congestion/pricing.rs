//! The policies that a game can choose from.

use serde::{Deserialize, Serialize};

/// Congestion pricing: how routes react to crowds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[doc(alias = "congestion")]
#[non_exhaustive]
pub enum Pricing {
    /// Routes go by the terrain alone.
    Off,
    /// Every 4 ticks, a tile costs one step more for each agent within Manhattan distance 1, up to three.
    Classic,
    /// Prices follow a running average of the traffic, and know its direction, so that opposing streams form lanes.
    #[default]
    Averaged,
}
