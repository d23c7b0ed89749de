//! Grants the budget by how well queries are doing, so that no time goes on upkeep that they would not notice.

use super::Upkeep;
use crate::queries::spatial::query::QueryCounts;

/// The share of the budget that is granted while queries test as few entities for each hit as they ever have.
const LEAST_SHARE: f32 = 0.02;

#[derive(Debug, Default)]
pub(super) struct BudgetController {
    /// These two are smoothed each by itself and not as a ratio, so that a tick of few queries counts for little.
    tested: f64,
    hits: f64,
    /// The fewest tests for each hit since the last rebase.
    best: Option<f64>,
    ticks_at_full: u32,
    /// The totals of the last call.
    seen: QueryCounts,
}

impl BudgetController {
    /// Takes the queries' totals, and returns the share of the budget for this tick.
    pub fn grant(&mut self, total: QueryCounts, settings: &Upkeep) -> f32 {
        let (tested, hits) = (total.tested - self.seen.tested, total.hits - self.seen.hits);
        self.seen = total;
        if tested > 0 {
            let weight = if self.hits > 0.0 { 1.0 / f64::from(settings.smoothing_ticks.max(1)) } else { 1.0 };
            self.tested += (tested as f64 - self.tested) * weight;
            self.hits += (hits as f64 - self.hits) * weight;
        }
        let Some(value) = self.tests_per_hit().filter(|_| settings.tolerance > 0.0) else { return 1.0 };
        if settings.rebase_ticks > 0 && self.ticks_at_full >= settings.rebase_ticks {
            self.best = None;
        }
        let best = *self.best.insert(self.best.map_or(value, |best| best.min(value)));
        let share = ((value / best - 1.0) as f32 / settings.tolerance).clamp(LEAST_SHARE, 1.0);
        self.ticks_at_full = if share < 1.0 { 0 } else { self.ticks_at_full.saturating_add(1) };
        share
    }

    pub fn tests_per_hit(&self) -> Option<f64> {
        Some(self.tested / self.hits).filter(|value| value.is_finite())
    }
}
