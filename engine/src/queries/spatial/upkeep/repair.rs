//! Finds the cells whose clusters have spread, and sorts the worst of those clusters afresh.

use std::time::Duration;

use smallvec::SmallVec;

use super::Upkeep;
use super::budget::UpkeepBudget;
use super::costs::UpkeepOperation;
use super::repair_queue::{RepairQueue, RepairRequest};
use crate::queries::spatial::layout::{FILL, LooseGrid, MortonCurve, SpatialItem, population};

#[derive(Debug, Default)]
pub(super) struct Repairer {
    /// How many surveys there have been.
    tick: u64,
    queue: RepairQueue,
    /// The cells with a cluster beyond their target extent, and that target.
    pub loose_cells: Vec<(u32, f32)>,
    /// Working memory: the items of a repair, each after its place on the curve.
    sorted: Vec<(u32, SpatialItem)>,
}

impl Repairer {
    pub fn queue_len(&self) -> usize {
        self.queue.len()
    }

    /// Begins a tick: lists the loose cells, and fills the queue.
    pub fn survey(&mut self, layout: &LooseGrid, budget: &mut UpkeepBudget) {
        self.tick += 1;
        let settings = &budget.settings;
        self.loose_cells.clear();
        self.queue.begin(self.tick, settings);
        for first in layout.firsts() {
            let (cell, clusters) = (layout.clusters[first as usize].cell, layout.chain(first));
            let Some(target) = settings.target(population(clusters.clone()), layout.grid.dimensions()) else {
                continue;
            };
            let largest = clusters.map(|(_, cluster)| layout.extent(cluster.sides())).fold(0.0, f32::max);
            self.loose_cells.extend((largest > target).then_some((cell, target)));
            if settings.repair_extent > 0.0
                && settings.repair_clusters > 0
                && largest > target.max(settings.repair_extent)
            {
                let worst = worst_clusters(layout, cell, settings);
                let request = RepairRequest {
                    cell,
                    shrinkage: worst.iter().map(|(extent, _)| (extent - target).max(0.0)).sum(),
                    entity_count: worst.iter().map(|&(_, index)| layout.clusters[index].len()).sum(),
                    is_critical: settings.critical_extent > 0.0 && largest >= settings.critical_extent,
                };
                self.queue.request(request, self.tick, settings);
            }
        }
        budget.counters.evictions += self.queue.rank(settings) as u64;
    }

    /// How many entities the repairs that fit the budget would sort.
    pub fn affordable_entities(&self, budget: &UpkeepBudget) -> usize {
        let counts = (0..).map_while(|place| self.queue.get(place)).map(|request| request.entity_count);
        let fits = |count: &usize| budget.can_afford(UpkeepOperation::Repair, *count);
        counts.fold(0, |total, count| Some(total + count).filter(fits).unwrap_or(total))
    }

    /// Empties the queue after a re-sort, which has done more than any repair.
    pub fn mark_all_repaired(&mut self) {
        let mut place = 0;
        while let Some(request) = self.queue.get(place) {
            self.queue.note_repair(request.cell, self.tick);
            place += 1;
        }
    }

    /// Repairs the cells that fit the budget, in the order of their ranks, and one critical cell that does not.
    pub fn repair_queued(&mut self, layout: &mut LooseGrid, budget: &mut UpkeepBudget) {
        let (mut place, mut may_overspend) = (0, true);
        while let Some(request) = self.queue.get(place) {
            place += 1;
            let fits = budget.can_afford(UpkeepOperation::Repair, request.entity_count);
            if fits || request.is_critical && std::mem::take(&mut may_overspend) {
                let time = self.repair(layout, request.cell, budget);
                budget.counters.budget_used = budget.counters.budget_used.saturating_add(time);
                budget.counters.repairs += 1;
                self.queue.note_repair(request.cell, self.tick);
            }
        }
    }

    fn repair(&mut self, layout: &mut LooseGrid, cell: u32, budget: &mut UpkeepBudget) -> Duration {
        let (timer, curve, worst) =
            (budget.costs.start(), MortonCurve::new(&layout.grid), worst_clusters(layout, cell, &budget.settings));
        self.sorted.clear();
        for &(_, index) in &worst {
            self.sorted.extend(layout.clusters[index].items().map(|item| (curve.place(item.at), item)));
        }
        self.sorted.sort_unstable_by_key(|&(place, _)| place);
        let (count, mut rest) = (self.sorted.len(), self.sorted.as_slice());
        let mut clusters_left = worst.len().min(count.div_ceil(FILL));
        for (_, index) in worst {
            let run = rest.split_off(..rest.len().div_ceil(clusters_left.max(1))).expect("it is a share of the rest");
            clusters_left = clusters_left.saturating_sub(1);
            layout.clusters[index].fill(run.len(), |lane| run[lane].1);
            if run.is_empty() {
                layout.close(index);
            } else {
                layout.point_to(index);
                layout.note_bounds(index);
            }
        }
        budget.costs.stop(timer, UpkeepOperation::Repair, count)
    }
}

/// The clusters that a repair would sort, with their extents.
fn worst_clusters(layout: &LooseGrid, cell: u32, settings: &Upkeep) -> SmallVec<[(f32, usize); 16]> {
    let mut worst: SmallVec<_> =
        layout.in_cell(cell).map(|(index, cluster)| (layout.extent(cluster.sides()), index)).collect();
    worst.sort_unstable_by(|a: &(f32, usize), b| b.0.total_cmp(&a.0));
    worst.truncate(settings.repair_clusters as usize);
    worst
}
