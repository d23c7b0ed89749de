//! Finds clusters for those who come to a cell.

use super::{Chore, Keeper, extent, population};
use crate::base::simd::LANES;
use crate::base::workers::Workers;
use crate::queries::spatial::layout::{Arrival, Cluster, Curve, Layout};

/// How many arrivals ahead the slots are fetched.
const LOOK_AHEAD: usize = 8;

impl Keeper {
    /// Settles arrivals that are newly spawned.
    pub(in crate::queries::spatial) fn settle_spawns(
        &mut self,
        layout: &mut Layout,
        count: usize,
        workers: Workers<'_>,
    ) {
        let is_bulk = self.settings.bulk_spawn > 0 && self.arrivals.len() >= self.settings.bulk_spawn as usize;
        if is_bulk && !self.is_resort_cheaper(Chore::Move, self.arrivals.len(), count) {
            let curve = Curve::new(&layout.grid);
            self.arrivals.sort_by_cached_key(|arrival| (arrival.cell, curve.place(arrival.item.at)));
        }
        self.settle(layout, count, workers);
    }

    /// Puts the arrivals into the layout, which then holds `count`.
    pub(in crate::queries::spatial) fn settle(&mut self, layout: &mut Layout, count: usize, workers: Workers<'_>) {
        if self.is_resort_cheaper(Chore::Move, self.arrivals.len(), count) {
            self.resort(layout, count, workers);
        } else if !self.arrivals.is_empty() {
            let stopwatch = self.costs.start();
            for (place, arrival) in self.arrivals.iter().enumerate() {
                self.arrivals.get(place + LOOK_AHEAD).inspect(|later| layout.slots.prefetch(later.item.id));
                let index = self.choose(layout, arrival).unwrap_or_else(|| layout.open(arrival.cell));
                layout.put(index, &arrival.item);
            }
            self.costs.stop(stopwatch, Chore::Move, self.arrivals.len());
            self.arrivals.clear();
        }
    }

    /// None stands for a new cluster.
    #[inline]
    fn choose(&self, layout: &Layout, Arrival { cell, item }: &Arrival) -> Option<usize> {
        let (settings, clusters) = (&self.settings, layout.in_cell(*cell));
        let with_room = clusters.clone().filter(|(_, cluster)| cluster.len() < LANES);
        let growth = |cluster: &Cluster| {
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
                .is_some_and(|target| extent(cluster.sides_with(item), layout) > settings.stretch_limit * target);
        (!is_overstretched).then_some(index)
    }
}
