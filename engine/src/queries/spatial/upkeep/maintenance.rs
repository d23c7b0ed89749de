//! Runs the parts of upkeep in turn. In all calls, `count` is how many entities there are, those in transit included.

use super::budget::UpkeepBudget;
use super::controller::BudgetController;
use super::costs::{MeasuredCosts, UpkeepOperation};
use super::drift::Drift;
use super::motion::{self, BulkMove};
use super::placement::Placer;
use super::repair::Repairer;
use super::{Upkeep, UpkeepCounters};
use crate::Error;
use crate::base::geometry::{Bits, Point};
use crate::base::processors::Processors;
use crate::base::slot::Slot;
use crate::queries::spatial::layout::{Incoming, LooseGrid};
use crate::queries::spatial::query::QueryCounters;

/// Everything that upkeep remembers, and its working memory.
#[derive(Debug, Default)]
pub(crate) struct EntityMaintenance {
    pub(in crate::queries::spatial) query_counters: QueryCounters,
    budget: UpkeepBudget,
    controller: BudgetController,
    bulk_move: BulkMove,
    placer: Placer,
    repairer: Repairer,
    drift: Drift,
}

impl EntityMaintenance {
    pub fn set(&mut self, settings: Upkeep) -> Result<(), Error> {
        if settings.checked()?.assumed_cost != self.budget.settings.assumed_cost {
            self.budget.costs = MeasuredCosts::new(settings.assumed_cost);
        }
        self.budget.settings = settings;
        Ok(())
    }

    pub fn counters(&self) -> UpkeepCounters {
        let (total, tests_per_hit) = (self.query_counters.total(), self.controller.tests_per_hit().unwrap_or(0.0));
        UpkeepCounters {
            queued: self.repairer.queue_len(),
            tested: total.tested,
            hits: total.hits,
            tests_per_hit,
            ..self.budget.counters
        }
    }

    /// The entities that are out of the layout until they are placed.
    pub(in crate::queries::spatial) fn in_transit(&mut self) -> &mut Vec<Incoming> {
        &mut self.placer.arrivals
    }

    /// Puts those in transit into the layout.
    pub(in crate::queries::spatial) fn place(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        processors: Processors<'_>,
    ) {
        self.placer.place(layout, count, &mut self.budget, processors);
    }

    /// The same for entities that are newly spawned.
    pub(in crate::queries::spatial) fn place_spawns(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        processors: Processors<'_>,
    ) {
        self.placer.sort_spawns(layout, count, &self.budget);
        self.place(layout, count, processors);
    }

    /// Moves an entity to a point in the grid. If it leaves its cell, it is in transit.
    pub(in crate::queries::spatial) fn move_one(&mut self, layout: &mut LooseGrid, slot: Slot, to: Bits) {
        motion::move_one(layout, slot, to, &mut self.placer.arrivals, &mut self.budget);
    }

    /// Moves and places all entities, but for those who would leave the grid. It returns their ids, in order.
    pub(in crate::queries::spatial) fn move_all(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        processors: Processors<'_>,
        to: impl Fn(u32, Point) -> Point + Sync,
    ) -> Vec<u32> {
        let refused = self.bulk_move.run(layout, &mut self.placer.arrivals, &mut self.budget, processors.executor, to);
        self.place(layout, count, processors);
        refused
    }

    /// One tick's upkeep.
    pub(in crate::queries::spatial) fn maintain(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        processors: Processors<'_>,
    ) {
        layout.tighten();
        motion::migrate_strays(layout, &mut self.placer.arrivals, &mut self.budget);
        if !self.placer.arrivals.is_empty() {
            self.place(layout, count, processors);
            layout.tighten();
        }
        let budget = &mut self.budget;
        budget.grant(self.controller.grant(self.query_counters.total(), &budget.settings));
        self.repairer.survey(layout, budget);
        if budget.is_resort_cheaper(UpkeepOperation::Repair, self.repairer.affordable_entities(budget), count) {
            budget.counters.budget_used = self.placer.resort(layout, count, budget, processors);
            self.repairer.mark_all_repaired();
        } else {
            self.repairer.repair_queued(layout, budget);
            self.drift.relocate(layout, &self.repairer.loose_cells, budget);
        }
    }

    /// Sorts the whole grid now.
    pub(in crate::queries::spatial) fn resort(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        processors: Processors<'_>,
    ) {
        self.placer.resort(layout, count, &mut self.budget, processors);
    }
}
