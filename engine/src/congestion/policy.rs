//! How traffic becomes prices.

use throng_shaders::congestion::Weights;

use crate::grid::Grid;

/// How routes react to crowds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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

/// The price of one step.
pub(super) const STEP_PRICE: u8 = 12;

/// The average of a counter that counts in every tick.
const FULL_AVERAGE: u32 = 1 << 14;

impl Pricing {
    /// The ticks between updates. An update takes time for each chunk, and a large world changes slowly.
    pub(super) fn period_ticks(self, grid: &Grid) -> u64 {
        match self {
            Pricing::Off | Pricing::Classic => 4,
            Pricing::Averaged => {
                (memory_ticks(grid) / 16).clamp(tune!("PMIN", 2) as u32, tune!("PMAX", 16) as u32).into()
            }
        }
    }
}

/// How long traffic is remembered. Were it short next to a walk across the world, routes would flip to and fro.
fn memory_ticks(grid: &Grid) -> u32 {
    let side = grid.bounds.high().x.max(grid.bounds.high().y) as u32 + 1;
    (side * tune!("TAU", 4) as u32 / 16).clamp(tune!("TAUMIN", 16) as u32, tune!("TAUMAX", 512) as u32)
}

pub(super) fn weights(grid: &Grid) -> Weights {
    let (memory, period) = (memory_ticks(grid), Pricing::Averaged.period_ticks(grid) as u32);
    // The weight that gives a tile this price when its counter counts in every tick.
    let worth = |price: i64| (price as u32 * (1 << 16) / FULL_AVERAGE) as u16;
    Weights {
        keep: ((memory - period) * (1 << 16) / memory) as u16,
        gain: (FULL_AVERAGE / memory) as u16,
        opposing: worth(tune!("OPP", 96)),
        crossing: worth(tune!("CROSS", 24)),
        following: worth(tune!("FOLLOW", 12)),
        stalled: worth(tune!("STALL", 48)),
        floor: tune!("FLOOR", 1) as u16,
        cap: tune!("CAP", 255) as u8,
    }
}
