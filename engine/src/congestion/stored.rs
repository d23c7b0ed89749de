//! Prices and averages in a snapshot and in the state hash. A pending update is stored as its result.

use std::sync::Arc;

use throng_jobs::{Executor, SharedWork};

use super::repricing::{PendingUpdate, Repriced};
use super::weights::period_steps;
use super::{Congestion, Pricing};
use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::base::grid::Grid;
use crate::base::hash;
use crate::rules::PricingRules;
use crate::world::prices::Prices;

impl Congestion {
    /// Traffic and its averages are too large to hash in each tick. A difference in them shows in the next prices.
    pub fn hash(&self) -> u64 {
        let schedule =
            (self.is_pending().then_some(self.due_tick), self.age_steps, self.step_ticks_log2, self.has_traffic);
        hash::encoded(&(self.pricing(), schedule, self.prices.hash()))
    }

    pub fn write(&self, out: &mut Writer) {
        let pending = self.pending.clone().map(|pending| self.finished(pending, &Executor::serial()));
        out.put(&(
            self.pricing(),
            self.age_steps,
            self.step_ticks_log2,
            self.due_tick,
            self.has_traffic,
            &self.chunks[..],
        ));
        out.raw(&pending.as_ref().map_or(&self.averages, |pending| &pending.averages).all());
        self.prices.write(out);
        out.option(pending.as_ref().map(|pending| &*pending.prices), Prices::write);
    }

    pub fn read(input: &mut Reader<'_>, grid: &Grid, tick: u64, rules: &PricingRules) -> Decoded<Congestion> {
        let mut congestion = Congestion::new(grid, input.take()?);
        (congestion.age_steps, congestion.step_ticks_log2, congestion.due_tick, congestion.has_traffic) =
            input.take()?;
        let longest_wait = period_steps(congestion.pricing(), grid, u32::MAX, rules) << rules.slowest_step_log2;
        let is_timely = congestion.step_ticks_log2 <= rules.slowest_step_log2
            && congestion.due_tick.saturating_sub(tick) <= longest_wait;
        require(is_timely, "the schedule of prices")?;
        congestion.chunks = input.chunks(grid)?.into();
        let averaged_chunks = if congestion.pricing() == Pricing::Averaged { congestion.chunks.len() } else { 0 };
        congestion.averages = input.raw_vec(averaged_chunks)?.into();
        congestion.prices = Arc::new(Prices::read(input, grid)?);
        congestion.pending = (input.option(|input| Prices::read(input, grid))?).map(|prices| {
            PendingUpdate::Repricing(SharedWork::done(Repriced {
                averages: congestion.averages.clone(),
                prices: Arc::new(prices),
            }))
        });
        Ok(congestion)
    }
}
