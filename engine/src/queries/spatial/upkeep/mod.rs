//! Keeps the entities' clusters small as they move.
//!
//! Nothing here is state. It decides by the clock and by what queries have been made, which is sound because it only
//! ever changes who is stored with whom.

mod controller;
mod costs;
mod drift;
mod motion;
mod placement;
mod queue;
mod repair;
mod settings;

use std::time::Duration;

use controller::Controller;
use costs::{Chore, Costs};
use queue::Queue;
pub use settings::Upkeep;

use super::layout::{Arrival, Cluster, Item, Layout, Sorter};
use super::query::Meter;
use crate::Error;
use crate::base::workers::Workers;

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

/// Everything that upkeep remembers, and its working memory.
#[derive(Debug)]
pub(crate) struct Keeper {
    settings: Upkeep,
    counters: UpkeepCounters,
    pub(super) meter: Meter,
    tick: u64,
    controller: Controller,
    costs: Costs,
    queue: Queue,
    /// The cells with a cluster beyond their target, and that target.
    loose_cells: Vec<(u32, f32)>,
    drift_cursor: usize,

    /// Those who are out of the layout, until they are settled.
    pub(super) arrivals: Vec<Arrival>,
    sorter: Sorter,
    blocks: Vec<motion::Block>,
    sorted: Vec<(u32, Item)>,
}

impl Default for Keeper {
    fn default() -> Keeper {
        Keeper {
            settings: Upkeep::new(),
            counters: Default::default(),
            meter: Default::default(),
            tick: 0,
            controller: Default::default(),
            costs: Costs::new(Duration::ZERO),
            queue: Default::default(),
            loose_cells: Default::default(),
            drift_cursor: 0,
            arrivals: Default::default(),
            sorter: Default::default(),
            blocks: Default::default(),
            sorted: Default::default(),
        }
    }
}

impl Keeper {
    pub fn set(&mut self, settings: Upkeep) -> Result<(), Error> {
        if settings.checked()?.assumed_cost != self.settings.assumed_cost {
            self.costs = Costs::new(settings.assumed_cost);
        }
        self.settings = settings;
        Ok(())
    }

    pub fn counters(&self) -> UpkeepCounters {
        let (total, tests_per_hit) = (self.meter.total(), self.controller.tests_per_hit().unwrap_or(0.0));
        UpkeepCounters {
            queued: self.queue.len(),
            tested: total.tested,
            hits: total.hits,
            tests_per_hit,
            ..self.counters
        }
    }

    /// One tick's upkeep of `count` entities.
    pub(super) fn maintain(&mut self, layout: &mut Layout, count: usize, workers: Workers<'_>) {
        self.tick += 1;
        layout.tighten();
        self.send_strays_home(layout, count, workers);
        let share = self.controller.grant(self.meter.total(), &self.settings);
        let granted = Duration::try_from_secs_f64(self.settings.budget.as_secs_f64() * f64::from(share));
        (self.counters.budget_granted, self.counters.budget_used) = (granted.unwrap_or(Duration::MAX), Duration::ZERO);
        self.survey(layout);
        if self.is_resort_cheaper(Chore::Repair, self.affordable_entities(), count) {
            self.counters.budget_used = self.resort(layout, count, workers);
            self.excuse_queue();
        } else {
            self.repair_queue(layout);
            self.relocate_drifters(layout);
        }
    }

    /// Sorts the whole grid with the arrivals, `count` in all, and returns what that took.
    pub(super) fn resort(&mut self, layout: &mut Layout, count: usize, workers: Workers<'_>) -> Duration {
        let stopwatch = self.costs.start();
        self.sorter.sort(layout, &self.arrivals, workers);
        self.arrivals.clear();
        (0..layout.clusters.len()).for_each(|index| layout.point_to(index));
        self.counters.resorts += 1;
        self.costs.stop(stopwatch, Chore::Resort, count)
    }

    fn is_resort_cheaper(&self, chore: Chore, chore_count: usize, count: usize) -> bool {
        self.settings.resort
            && count >= MIN_RESORT_ENTITIES
            && self.costs.estimate(Chore::Resort, count) < self.costs.estimate(chore, chore_count)
    }

    fn budget_left(&self) -> Duration {
        self.counters.budget_granted.saturating_sub(self.counters.budget_used)
    }
}

/// A box's longest side, as a fraction of the cell.
fn extent(sides: [u32; 3], layout: &Layout) -> f32 {
    sides[0].max(sides[1]).max(sides[2]) as f32 / layout.grid.side as f32
}

fn population<'a>(clusters: impl Iterator<Item = (usize, &'a Cluster)>) -> usize {
    clusters.map(|(_, cluster)| cluster.len()).sum()
}
