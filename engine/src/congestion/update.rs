//! The schedule of price updates, and what passes to and from the kernel.

use std::collections::BTreeSet;
use std::sync::Arc;

use throng_jobs::{Executor, SharedWork, Work};
use throng_shaders::Compute;
use throng_shaders::congestion::{CongestionInput, CongestionOutput, NO_SOURCE, OccupiedRows, RunningAverages};

use super::Pricing;
use super::counts::{Sampling, count_resting};
use super::gathering::Gathering;
use super::lanes::{WallsAround, busiest_view};
use super::repricing::{PendingUpdate, Repriced, Repricing, SpareBuffers};
use super::watch::choose_watched;
use super::weights::{period_steps, weights};
use crate::agents::store::Arena;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{BitRows, CHUNK_SIDE, Grid};
use crate::base::processors::Processors;
use crate::rules::PricingRules;
use crate::world::nav::Navs;
use crate::world::prices::Prices;

/// An update's input is gathered in at most this part of its time, and in no more ticks than it has this many chunks.
const GATHERING_DIVISOR: u64 = 4;
const CHUNKS_PER_GATHERING_TICK: usize = 64;

/// The published prices, the running averages of traffic, and the update under way.
#[derive(Clone, Debug)]
pub(crate) struct Congestion {
    pub(super) pending: Option<PendingUpdate>,
    pub(super) due_tick: u64,
    grid: Grid,
    pricing: Pricing,
    pub(super) prices: Arc<Prices>,
    /// The chunks of the latest update, in order, and the averages that it gave or will give them.
    pub(super) chunks: Arc<[usize]>,
    pub(super) averages: RunningAverages,
    spare: SpareBuffers,
    /// For how long traffic has been averaged.
    pub(super) age_steps: u32,
    /// The binary logarithm of [`step_ticks`](Self::step_ticks).
    pub(super) step_ticks_log2: u32,
    /// Whether anybody has wanted to move since the last update. While nobody does, prices stand.
    pub has_traffic: bool,
}

impl Congestion {
    pub fn new(grid: &Grid, pricing: Pricing) -> Congestion {
        Congestion {
            pending: None,
            due_tick: 0,
            grid: grid.clone(),
            pricing,
            prices: Arc::default(),
            chunks: Arc::default(),
            averages: RunningAverages::default(),
            spare: SpareBuffers::default(),
            age_steps: 0,
            step_ticks_log2: 0,
            has_traffic: false,
        }
    }

    pub fn prices(&self) -> &Arc<Prices> {
        &self.prices
    }

    pub fn pricing(&self) -> Pricing {
        self.pricing
    }

    /// About how many ticks a walker's step takes, as of the last update. Traffic changes with steps, so averaged prices
    /// and the routes that follow them keep time in these.
    pub fn step_ticks(&self) -> u32 {
        1 << self.step_ticks_log2
    }

    /// How traffic is to be counted, if it is.
    pub fn sampling(&self, rules: &PricingRules) -> Option<Sampling> {
        let period = period_steps(self.pricing, &self.grid, self.age_steps, rules);
        let stride = 1 << period.ilog2().saturating_sub(rules.samples_per_period_log2);
        (self.pricing == Pricing::Averaged).then_some(Sampling {
            stride,
            step_ticks: self.step_ticks(),
            is_everywhere: rules.watch.is_none(),
        })
    }

    /// Changes the policy, and starts again from no prices and no traffic.
    pub fn set_pricing(&mut self, pricing: Pricing, arena: &mut Arena) {
        if pricing != self.pricing {
            let prices = Arc::new(Prices { version: self.prices.version + 1, ..Prices::default() });
            *self = Congestion { prices, ..Congestion::new(&self.grid, pricing) };
            arena.occupancy.clear_traffic();
        }
    }

    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Does this tick's share of the pending update.
    pub fn advance(&mut self, tick: u64, Processors { executor, compute }: Processors<'_>) {
        self.pending = match self.pending.take() {
            Some(PendingUpdate::Gathering(work, last_tick)) if tick >= last_tick => {
                let spare = self.spare.take();
                Some(PendingUpdate::Repricing(self.reprice(work.finish(executor), compute, spare)))
            }
            unchanged => unchanged,
        };
        match &mut self.pending {
            Some(PendingUpdate::Gathering(work, last_tick)) => work.advance(executor, (*last_tick + 1 - tick) as u32),
            Some(PendingUpdate::Repricing(work)) => work.advance(executor, (self.due_tick - tick) as u32),
            None => {}
        }
    }

    fn reprice(&self, input: CongestionInput, compute: &Compute, spare: CongestionOutput) -> SharedWork<Repricing> {
        let (chunks, chunk_count, version) = (self.chunks.clone(), self.grid.chunk_count(), self.prices.version + 1);
        SharedWork::new(Repricing { task: compute.congestion(input, spare), chunks, chunk_count, version })
    }

    /// The result of the pending update, which is finished now if need be.
    pub(super) fn finished(&self, pending: PendingUpdate, executor: &Executor) -> Repriced {
        match pending {
            PendingUpdate::Gathering(work, _) => {
                self.reprice(work.finish(executor), &Compute::cpu(), CongestionOutput::default()).finish(executor)
            }
            PendingUpdate::Repricing(work) => work.finish(executor),
        }
    }

    /// Publishes the prices that are due.
    pub fn publish(&mut self, tick: u64, executor: &Executor) {
        let Some(due) = self.pending.take_if(|_| tick >= self.due_tick) else {
            return;
        };
        let Repriced { averages, prices } = self.finished(due, executor);
        self.spare.averages = std::mem::replace(&mut self.averages, averages).into_spare();
        if !(prices.is_free() && self.prices.is_free()) {
            let old = Arc::into_inner(std::mem::replace(&mut self.prices, prices));
            self.spare.prices = old.and_then(|old| Arc::into_inner(old.pages)).unwrap_or_default();
        }
    }

    /// Requests an update if one is on the schedule.
    pub fn request(
        &mut self,
        tick: u64,
        arena: &mut Arena,
        navs: &Navs,
        rules: &'static PricingRules,
        processors: Processors<'_>,
    ) {
        let (period, Processors { executor, compute }) =
            (period_steps(self.pricing, &self.grid, self.age_steps, rules), processors);
        if rules.watch.is_some_and(|rules| tick.is_multiple_of(rules.tidy_ticks)) {
            arena.occupancy.forget_vacant_chunks();
        }
        let is_on_schedule = self.pricing != Pricing::Off && self.pending.is_none() && tick.is_multiple_of(period);
        if !is_on_schedule || !std::mem::take(&mut self.has_traffic) {
            return;
        }
        self.pending = Some(if self.pricing == Pricing::Classic {
            let (input, spare) = (self.classic_input(arena, rules, executor), self.spare.take());
            PendingUpdate::Repricing(self.reprice(input, compute, spare))
        } else {
            let gathering = SharedWork::new(self.take_traffic(arena, navs, period, rules, executor));
            let most_ticks = self.chunks.len().div_ceil(CHUNKS_PER_GATHERING_TICK) as u64;
            PendingUpdate::Gathering(
                gathering,
                tick + (self.delay_ticks(period, rules) / GATHERING_DIVISOR).min(most_ticks),
            )
        });
        self.due_tick = tick + self.delay_ticks(period, rules);
    }

    /// The time from the request of an update to its prices.
    fn delay_ticks(&self, period: u64, rules: &PricingRules) -> u64 {
        period.min(rules.prompt_steps.into()) << self.step_ticks_log2
    }

    /// Takes the traffic of every chunk that may have a price, and pairs it with that chunk's last averages.
    fn take_traffic(
        &mut self,
        arena: &mut Arena,
        navs: &Navs,
        period: u64,
        rules: &'static PricingRules,
        executor: &Executor,
    ) -> Gathering {
        self.step_ticks_log2 = count_resting(arena, period as u32, rules, executor).min(rules.slowest_step_log2);
        let chunks = match rules.watch {
            Some(_) => arena.occupancy.watched().collect(),
            None => arena.occupancy.entered().collect(),
        };
        let before = std::mem::replace(&mut self.chunks, chunks);
        let sources = self
            .chunks
            .iter()
            .map(|chunk| before.binary_search(chunk).map_or(NO_SOURCE, |index| index as u32))
            .collect();
        let traffic = arena.occupancy.take_traffic(&self.chunks, executor);
        if let Some(rules) = &rules.watch {
            choose_watched(arena, &self.prices, self.step_ticks(), rules, executor);
        }
        self.age_steps = self.age_steps.saturating_add(period as u32);
        let walls = match rules.passages.as_ref().and_then(|rules| Some((busiest_view(navs)?, rules))) {
            Some((nav, rules)) => {
                executor.map(self.chunks.len(), |index| WallsAround::new(nav, self.chunks[index], rules))
            }
            None => Vec::new(),
        };
        Gathering::new(
            traffic,
            walls,
            (self.averages.clone(), sources),
            weights(&self.grid, self.age_steps, period as u32, rules),
        )
    }

    /// Lists the occupied tiles of each chunk in or beside the crowd, with a ring of one tile from the chunks around it.
    fn classic_input(&mut self, arena: &Arena, rules: &PricingRules, executor: &Executor) -> CongestionInput {
        let grid = &self.grid;
        let with_neighbours =
            |chunk| Dirs::STRAIGHT.iter().filter_map(move |dir| grid.chunk_beside(chunk, dir)).chain([chunk]);
        self.chunks =
            arena.occupancy.entered().flat_map(with_neighbours).collect::<BTreeSet<_>>().into_iter().collect();
        let own = executor.map(self.chunks.len(), |index| arena.occupancy.occupied(self.chunks[index]));
        let ringed = |index: usize| -> OccupiedRows {
            let beside = |dir: Dir| {
                let index =
                    grid.chunk_beside(self.chunks[index], dir).and_then(|chunk| self.chunks.binary_search(&chunk).ok());
                index.map_or(BitRows::default(), |index| own[index])
            };
            let [east, south, west, north] = [Dir::EAST, Dir::SOUTH, Dir::WEST, Dir::NORTH].map(beside);
            std::array::from_fn(|row| match row.checked_sub(1) {
                None => u64::from(north[CHUNK_SIDE - 1]) << 1,
                Some(CHUNK_SIDE) => u64::from(south[0]) << 1,
                Some(y) => {
                    u64::from(west[y] >> (CHUNK_SIDE - 1))
                        | u64::from(own[index][y]) << 1
                        | u64::from(east[y] & 1) << (CHUNK_SIDE + 1)
                }
            })
        };
        CongestionInput::Classic { occupied: executor.map(own.len(), ringed), unit: rules.classic_price }
    }
}
