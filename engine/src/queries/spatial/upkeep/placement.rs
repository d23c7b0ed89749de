//! Finds clusters for those who come to a cell.

use std::time::Duration;

use super::Upkeep;
use super::budget::UpkeepBudget;
use super::costs::UpkeepOperation;
use crate::base::processors::Processors;
use crate::base::simd::LANES;
use crate::queries::spatial::layout::{GridSorter, Incoming, LooseGrid, MortonCurve, SpatialCluster, population};

/// How many arrivals ahead the slots are fetched.
const LOOK_AHEAD: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Placer {
    /// The entities that are out of the layout until they are placed.
    pub arrivals: Vec<Incoming>,
    sorter: GridSorter,
}

impl Placer {
    /// Puts a large spawn in Morton order, so that placing it one by one makes small clusters.
    pub fn sort_spawns(&mut self, layout: &LooseGrid, count: usize, budget: &UpkeepBudget) {
        let is_bulk = budget.settings.bulk_spawn > 0 && self.arrivals.len() >= budget.settings.bulk_spawn as usize;
        if is_bulk && !budget.is_resort_cheaper(UpkeepOperation::Move, self.arrivals.len(), count) {
            let curve = MortonCurve::new(&layout.grid);
            self.arrivals.sort_by_cached_key(|arrival| (arrival.cell, curve.place(arrival.item.at)));
        }
    }

    /// Puts the arrivals into the layout, which then holds `count`.
    pub fn place(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        budget: &mut UpkeepBudget,
        processors: Processors<'_>,
    ) {
        if budget.is_resort_cheaper(UpkeepOperation::Move, self.arrivals.len(), count) {
            self.resort(layout, count, budget, processors);
        } else if !self.arrivals.is_empty() {
            let timer = budget.costs.start();
            for (place, arrival) in self.arrivals.iter().enumerate() {
                self.arrivals.get(place + LOOK_AHEAD).inspect(|later| layout.slots.prefetch(later.item.id));
                let index =
                    choose_cluster(layout, arrival, &budget.settings).unwrap_or_else(|| layout.open(arrival.cell));
                layout.put(index, &arrival.item);
            }
            budget.costs.stop(timer, UpkeepOperation::Move, self.arrivals.len());
            self.arrivals.clear();
        }
    }

    /// Sorts the whole grid with the arrivals, `count` in all, and returns what that took.
    pub fn resort(
        &mut self,
        layout: &mut LooseGrid,
        count: usize,
        budget: &mut UpkeepBudget,
        processors: Processors<'_>,
    ) -> Duration {
        let timer = budget.costs.start();
        self.sorter.sort(layout, &self.arrivals, processors);
        self.arrivals.clear();
        (0..layout.clusters.len()).for_each(|index| layout.point_to(index));
        budget.counters.resorts += 1;
        budget.costs.stop(timer, UpkeepOperation::Resort, count)
    }
}

/// None stands for a new cluster.
#[inline]
fn choose_cluster(layout: &LooseGrid, Incoming { cell, item }: &Incoming, settings: &Upkeep) -> Option<usize> {
    let clusters = layout.in_cell(*cell);
    let with_room = clusters.clone().filter(|(_, cluster)| cluster.len() < LANES);
    let growth = |cluster: &SpatialCluster| {
        let girth = |sides: [u32; 3]| sides.into_iter().map(u64::from).sum::<u64>();
        girth(cluster.sides_with(item)) - girth(cluster.sides())
    };
    let (index, cluster) = match settings.least_growth {
        true => with_room.clone().min_by_key(|(_, cluster)| growth(cluster)),
        false => with_room.clone().next(),
    }?;
    let is_overstretched = settings.stretch_limit > 0.0
        && growth(cluster) > 0
        && with_room.count() < settings.open_clusters as usize
        && settings
            .target(population(clusters) + 1, layout.grid.dimensions())
            .is_some_and(|target| layout.extent(cluster.sides_with(item)) > settings.stretch_limit * target);
    (!is_overstretched).then_some(index)
}
