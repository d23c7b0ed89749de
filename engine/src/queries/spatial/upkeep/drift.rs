//! Moves single entities that have drifted from their cluster to one that suits them.

use smallvec::SmallVec;

use super::motion::last_first;
use super::{Chore, Keeper, extent};
use crate::base::geometry::axes;
use crate::base::simd::LANES;
use crate::base::slot::Slot;
use crate::queries::spatial::layout::{Cluster, Layout};

impl Keeper {
    /// Takes the loose cells in turn, for as long as the budget lasts.
    pub(super) fn relocate_drifters(&mut self, layout: &mut Layout) {
        for _ in 0..self.loose_cells.len() {
            if self.settings.drift_margin == 0.0 || !self.can_afford_a_move() {
                break;
            }
            self.drift_cursor = (self.drift_cursor + 1) % self.loose_cells.len();
            self.relocate_within(layout, self.loose_cells[self.drift_cursor]);
        }
    }

    fn can_afford_a_move(&self) -> bool {
        self.costs.estimate(Chore::Move, 1) <= self.budget_left()
    }

    fn relocate_within(&mut self, layout: &mut Layout, (cell, target): (u32, f32)) {
        let (stopwatch, used_before) = (self.costs.start(), self.counters.budget_used);
        let reach = ((target / 2.0 + self.settings.drift_margin.min(1.0)) * layout.grid.side as f32) as i32;
        let homes: SmallVec<[_; 16]> = layout.in_cell(cell).map(|(index, cluster)| (index, mean(cluster))).collect();
        let mut moved_count = 0;
        for &(index, centre) in &homes {
            let cluster = &layout.clusters[index];
            if extent(cluster.sides(), layout) <= target || !self.can_afford_a_move() {
                continue;
            }
            for lane in last_first(cluster.outside(centre.map(|it| it - reach), centre.map(|it| it + reach))) {
                let at = layout.clusters[index].get(lane).at;
                let distance = |centre: [i32; 3]| (0..3).map(|axis| at[axis].abs_diff(centre[axis])).fold(0, u32::max);
                let suitable = homes.iter().filter(|&&(other, centre)| {
                    distance(centre) <= reach as u32 && (1..LANES).contains(&layout.clusters[other].len())
                });
                if let Some(&(home, _)) = suitable.min_by_key(|&&(_, centre)| distance(centre)) {
                    let item = layout.take(Slot::new(index, lane));
                    layout.put(home, &item);
                    moved_count += 1;
                }
            }
            layout.clusters[index].fit();
            let time = stopwatch.elapsed().unwrap_or_else(|| self.costs.estimate(Chore::Move, moved_count));
            self.counters.budget_used = used_before.saturating_add(time);
        }
        self.counters.relocations += moved_count as u64;
    }
}

fn mean(cluster: &Cluster) -> [i32; 3] {
    let sum = |axis: usize| cluster.at[axis][..cluster.len()].iter().map(|&at| i64::from(at)).sum::<i64>();
    axes(|axis| (sum(axis) / cluster.len() as i64) as i32)
}
