//! Prices and averages in a snapshot. A pending update is stored as its result.

use std::sync::Arc;

use throng_jobs::SharedWork;

use super::repricing::Repriced;
use super::update::MAX_STEP_SHIFT;
use super::{Congestion, Pricing};
use crate::base::codec::{Decoded, Reader, Writer, require};
use crate::base::grid::Grid;
use crate::world::prices::Prices;

impl Congestion {
    pub fn write(&self, out: &mut Writer) {
        let pending = self.pending.as_ref().map(SharedWork::output);
        out.put(&(self.pricing(), self.age_steps, self.step_shift, self.due_tick, self.is_stirred, &self.chunks[..]));
        out.raw(pending.as_ref().map_or(&self.averages, |pending| &pending.averages));
        self.prices.write(out);
        out.option(pending.as_ref().map(|pending| &*pending.prices), Prices::write);
    }

    pub fn read(input: &mut Reader<'_>, grid: &Grid, tick: u64) -> Decoded<Congestion> {
        let mut congestion = Congestion::new(grid, input.take()?);
        (congestion.age_steps, congestion.step_shift, congestion.due_tick, congestion.is_stirred) = input.take()?;
        let longest_wait = congestion.pricing().period_steps(grid) << MAX_STEP_SHIFT;
        let is_timely =
            congestion.step_shift <= MAX_STEP_SHIFT && congestion.due_tick.saturating_sub(tick) <= longest_wait;
        require(is_timely, "the schedule of prices")?;
        congestion.chunks = input.chunks(grid)?.into();
        let averaged_chunks = if congestion.pricing() == Pricing::Averaged { congestion.chunks.len() } else { 0 };
        congestion.averages = Arc::new(input.raw_vec(averaged_chunks)?);
        congestion.prices = Arc::new(Prices::read(input, grid)?);
        congestion.pending = (input.option(|input| Prices::read(input, grid))?).map(|prices| {
            SharedWork::done(Repriced { averages: congestion.averages.clone(), prices: Arc::new(prices) })
        });
        Ok(congestion)
    }
}
