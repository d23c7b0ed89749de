//! What upkeep may spend in a tick, and what it has done.

use std::time::Duration;

use super::Upkeep;
use super::costs::{MeasuredCosts, UpkeepOperation};

/// Below this, a re-sort's fixed costs outweigh what its cost for each entity says.
const MIN_RESORT_ENTITIES: usize = 1024;

/// What upkeep and queries have done. Counts are totals. None of it is state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct UpkeepCounters {
    /// Changes of cell.
    pub migrations: u64,
    /// Moves that ended outside the entity's cell, but in its dead zone.
    pub absorbed_moves: u64,
    /// Drifters moved to another cluster of their cell.
    pub relocations: u64,
    /// Cells repaired.
    pub repairs: u64,
    /// Cells evicted from the queue.
    pub evictions: u64,
    /// Re-sorts of the whole grid.
    pub resorts: u64,
    /// Cells in the queue now.
    pub queued: usize,
    /// What the controller granted in the last tick.
    pub budget_granted: Duration,
    /// What the last tick spent on repairs and drifters.
    pub budget_used: Duration,
    /// Entities that queries have tested.
    pub tested: u64,
    /// Entities that queries have found.
    pub hits: u64,
    /// The smoothed ratio of those two, as of the last tick. It is zero before the first hit.
    pub tests_per_hit: f64,
}

/// What all parts of upkeep share.
#[derive(Debug)]
pub(super) struct UpkeepBudget {
    pub settings: Upkeep,
    pub counters: UpkeepCounters,
    pub costs: MeasuredCosts,
}

impl UpkeepBudget {
    /// Begins a tick with this share of the most that the settings allow.
    pub fn grant(&mut self, share: f32) {
        let granted = Duration::try_from_secs_f64(self.settings.budget.as_secs_f64() * f64::from(share));
        (self.counters.budget_granted, self.counters.budget_used) = (granted.unwrap_or(Duration::MAX), Duration::ZERO);
    }

    /// Whether the rest of this tick's time pays for `operation` on `count` entities.
    pub fn can_afford(&self, operation: UpkeepOperation, count: usize) -> bool {
        self.costs.estimate(operation, count) <= self.counters.budget_granted.saturating_sub(self.counters.budget_used)
    }

    /// Whether a re-sort of all `total` entities costs less than `operation` on `count` of them.
    pub fn is_resort_cheaper(&self, operation: UpkeepOperation, count: usize, total: usize) -> bool {
        self.settings.resort
            && total >= MIN_RESORT_ENTITIES
            && self.costs.estimate(UpkeepOperation::Resort, total) < self.costs.estimate(operation, count)
    }
}

impl Default for UpkeepBudget {
    fn default() -> UpkeepBudget {
        UpkeepBudget {
            settings: Upkeep::new(),
            counters: UpkeepCounters::default(),
            costs: MeasuredCosts::new(Duration::ZERO),
        }
    }
}
