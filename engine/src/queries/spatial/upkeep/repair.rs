//! Finds the cells whose clusters have spread, and sorts the worst of those clusters afresh.

use std::time::Duration;

use smallvec::SmallVec;

use super::queue::Nomination;
use super::{Chore, Keeper, extent, population};
use crate::queries::spatial::layout::{Curve, FILL, Layout};

impl Keeper {
    /// Lists the loose cells, and fills the queue.
    pub(super) fn survey(&mut self, layout: &Layout) {
        let settings = &self.settings;
        self.loose_cells.clear();
        self.queue.begin(self.tick, settings);
        for first in layout.firsts() {
            let (cell, clusters) = (layout.clusters[first as usize].cell, layout.chain(first));
            let Some(target) = settings.target(population(clusters.clone()), layout.grid.dimensions()) else {
                continue;
            };
            let largest = clusters.map(|(_, cluster)| extent(cluster.sides(), layout)).fold(0.0, f32::max);
            self.loose_cells.extend((largest > target).then_some((cell, target)));
            if settings.repair_extent > 0.0
                && settings.repair_clusters > 0
                && largest > target.max(settings.repair_extent)
            {
                let worst = self.worst(layout, cell);
                let nomination = Nomination {
                    cell,
                    shrinkage: worst.iter().map(|(extent, _)| (extent - target).max(0.0)).sum(),
                    entity_count: worst.iter().map(|&(_, index)| layout.clusters[index].len()).sum(),
                    is_critical: settings.critical_extent > 0.0 && largest >= settings.critical_extent,
                };
                self.queue.nominate(nomination, self.tick, settings);
            }
        }
        self.counters.evictions += self.queue.rank(settings) as u64;
    }

    /// How many entities the repairs that fit the budget would sort.
    pub(super) fn affordable_entities(&self) -> usize {
        let counts = (0..).map_while(|place| self.queue.get(place)).map(|nomination| nomination.entity_count);
        let fits = |count: &usize| self.costs.estimate(Chore::Repair, *count) <= self.budget_left();
        counts.fold(0, |total, count| Some(total + count).filter(fits).unwrap_or(total))
    }

    /// After a re-sort, which has done more than any repair.
    pub(super) fn excuse_queue(&mut self) {
        let mut place = 0;
        while let Some(nomination) = self.queue.get(place) {
            self.queue.note_repair(nomination.cell, self.tick);
            place += 1;
        }
    }

    pub(super) fn repair_queue(&mut self, layout: &mut Layout) {
        let (mut place, mut may_overspend) = (0, true);
        while let Some(nomination) = self.queue.get(place) {
            place += 1;
            let fits = self.costs.estimate(Chore::Repair, nomination.entity_count) <= self.budget_left();
            if fits || nomination.is_critical && std::mem::take(&mut may_overspend) {
                let time = self.repair(layout, nomination.cell);
                self.counters.budget_used = self.counters.budget_used.saturating_add(time);
                self.counters.repairs += 1;
                self.queue.note_repair(nomination.cell, self.tick);
            }
        }
    }

    /// The clusters that a repair would sort, with their extents.
    fn worst(&self, layout: &Layout, cell: u32) -> SmallVec<[(f32, usize); 16]> {
        let mut worst: SmallVec<_> =
            layout.in_cell(cell).map(|(index, cluster)| (extent(cluster.sides(), layout), index)).collect();
        worst.sort_unstable_by(|a: &(f32, usize), b| b.0.total_cmp(&a.0));
        worst.truncate(self.settings.repair_clusters as usize);
        worst
    }

    fn repair(&mut self, layout: &mut Layout, cell: u32) -> Duration {
        let (stopwatch, curve, worst) = (self.costs.start(), Curve::new(&layout.grid), self.worst(layout, cell));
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
        self.costs.stop(stopwatch, Chore::Repair, count)
    }
}
