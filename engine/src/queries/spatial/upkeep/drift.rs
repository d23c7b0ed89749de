//! Moves single entities that have drifted from their cluster to one that suits them.

use smallvec::SmallVec;

use super::budget::UpkeepBudget;
use super::costs::UpkeepOperation;
use super::motion::last_first;
use crate::base::geometry::axes;
use crate::base::simd::LANES;
use crate::base::slot::Slot;
use crate::queries::spatial::layout::{LooseGrid, SpatialCluster};

#[derive(Debug, Default)]
pub(super) struct Drift {
    /// The place in the list of loose cells that was visited last.
    cursor: usize,
}

impl Drift {
    /// Takes the loose cells in turn, for as long as the budget lasts.
    pub fn relocate(&mut self, layout: &mut LooseGrid, loose_cells: &[(u32, f32)], budget: &mut UpkeepBudget) {
        for _ in 0..loose_cells.len() {
            if budget.settings.drift_margin == 0.0 || !budget.can_afford(UpkeepOperation::Move, 1) {
                break;
            }
            self.cursor = (self.cursor + 1) % loose_cells.len();
            relocate_within(layout, loose_cells[self.cursor], budget);
        }
    }
}

fn relocate_within(layout: &mut LooseGrid, (cell, target): (u32, f32), budget: &mut UpkeepBudget) {
    let (timer, used_before) = (budget.costs.start(), budget.counters.budget_used);
    let reach = ((target / 2.0 + budget.settings.drift_margin.min(1.0)) * layout.grid.side as f32) as i32;
    let homes: SmallVec<[_; 16]> = layout.in_cell(cell).map(|(index, cluster)| (index, mean(cluster))).collect();
    let mut moved_count = 0;
    for &(index, centre) in &homes {
        let cluster = &layout.clusters[index];
        if layout.extent(cluster.sides()) <= target || !budget.can_afford(UpkeepOperation::Move, 1) {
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
        let time = timer.elapsed().unwrap_or_else(|| budget.costs.estimate(UpkeepOperation::Move, moved_count));
        budget.counters.budget_used = used_before.saturating_add(time);
    }
    budget.counters.relocations += moved_count as u64;
}

fn mean(cluster: &SpatialCluster) -> [i32; 3] {
    let sum = |axis: usize| cluster.at[axis][..cluster.len()].iter().map(|&at| i64::from(at)).sum::<i64>();
    axes(|axis| (sum(axis) / cluster.len() as i64) as i32)
}
