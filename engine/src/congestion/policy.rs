//! How traffic becomes prices.

use serde::{Deserialize, Serialize};
use throng_shaders::congestion::Weights;

use crate::base::grid::Grid;

/// How routes react to crowds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

/// The price of a tile whose counter counts in every tick: for opposing, crossing and following traffic, and for waits.
///
/// On a small world routes are refreshed every few ticks, and a steep price for opposing traffic keeps lanes apart. On a
/// large one, a lane would have moved by the time that routes knew of it, and that price would only scatter them.
const SMALL_WORLD_PRICES: [u32; 4] = [96, 24, 12, 48];
const LARGE_WORLD_PRICES: [u32; 4] = [48, 36, 40, 32];

/// The sides between which one gives way to the other.
const SMALL_SIDE: u32 = 256;
const LARGE_SIDE: u32 = 512;

impl Pricing {
    /// The time between updates, which only `Averaged` stretches for a slow crowd.
    /// An update takes time for each chunk, and a large world changes slowly.
    pub(super) fn period_steps(self, grid: &Grid) -> u64 {
        match self {
            Pricing::Off | Pricing::Classic => 4,
            Pricing::Averaged => (side(grid) / 64).clamp(2, 16).into(),
        }
    }
}

fn side(grid: &Grid) -> u32 {
    grid.bounds.high().x.max(grid.bounds.high().y) as u32 + 1
}

/// The weights of an update, when traffic has been averaged for `age_steps`.
pub(super) fn weights(grid: &Grid, age_steps: u32) -> Weights {
    // Were traffic forgotten long before a walk across the world ends, routes would flip to and fro. At first there is
    // less to remember, so the first jams are priced sooner.
    let longest = (side(grid) * 3 / 4).clamp(16, 1024);
    let memory = age_steps.saturating_add(longest / 4).min(longest);
    let period = Pricing::Averaged.period_steps(grid) as u32;
    let large = side(grid).clamp(SMALL_SIDE, LARGE_SIDE);
    let [opposing, crossing, following, stalled] = std::array::from_fn(|kind| {
        let blend = SMALL_WORLD_PRICES[kind] * (LARGE_SIDE - large) + LARGE_WORLD_PRICES[kind] * (large - SMALL_SIDE);
        (blend / (LARGE_SIDE - SMALL_SIDE) * (1 << 16) / FULL_AVERAGE) as u16
    });
    let (keep, gain) = (((memory - period) * (1 << 16) / memory) as u16, (FULL_AVERAGE / memory) as u16);
    Weights { keep, gain, opposing, crossing, following, stalled, floor: 0, cap: u8::MAX }
}
