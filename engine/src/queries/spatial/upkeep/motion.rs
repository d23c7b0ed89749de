//! Moves entities, and takes those who leave their cells out of their clusters.

use std::mem::offset_of;

use throng_jobs::Executor;

use super::budget::UpkeepBudget;
use crate::base::direction::set_bits;
use crate::base::geometry::{Bits, Point, axes};
use crate::base::prefetch::prefetch_part;
use crate::base::simd::LANES;
use crate::base::slot::Slot;
use crate::queries::spatial::cells::CellGrid;
use crate::queries::spatial::layout::{Incoming, LooseGrid, SpatialCluster, SpatialItem};

/// Clusters that one thread moves at a time.
const BLOCK_CLUSTERS: usize = 64;

/// What moving some clusters' entities leaves for one thread to do.
#[derive(Debug, Default)]
struct MovedBlock {
    leavers: Vec<Incoming>,
    /// Those who were moved into a lane that a leaver freed, with their new slots.
    shifted: Vec<(u32, Slot)>,
    /// The clusters that all have left.
    emptied: Vec<usize>,
    /// Those who would have left the grid.
    refused: Vec<u32>,
    absorbed_count: u64,
}

/// The offsets that a cluster's entities may have: its cell and the dead zone, as far as they are in the grid.
struct AllowedOffsets {
    low: Bits,
    sides: [u64; 3],
}

impl AllowedOffsets {
    #[inline]
    fn new(cluster: &SpatialCluster, grid: &CellGrid, dead_zone: f32) -> AllowedOffsets {
        let margin = (grid.side as f64 * f64::from(dead_zone)) as i64;
        let low = cluster.relative(grid.inside.low).map(|low| low.max(-margin));
        let high = cluster.relative(grid.inside.high).map(|high| high.min(grid.side - 1 + margin));
        AllowedOffsets { low, sides: axes(|axis| (high[axis] - low[axis]) as u64) }
    }

    #[inline(always)]
    fn holds(&self, offset: Bits) -> bool {
        (0..3).all(|axis| (offset[axis] - self.low[axis]) as u64 <= self.sides[axis])
    }
}

/// Moves an entity to a point in the grid. If it leaves its cell, it is added to `arrivals`.
pub(super) fn move_one(
    layout: &mut LooseGrid,
    slot: Slot,
    to: Bits,
    arrivals: &mut Vec<Incoming>,
    budget: &mut UpkeepBudget,
) {
    let (grid, cluster) = (&layout.grid, &mut layout.clusters[slot.cluster()]);
    let offset = cluster.relative(to);
    if AllowedOffsets::new(cluster, grid, budget.settings.dead_zone).holds(offset) {
        let is_stray = offset.iter().any(|offset| !(0..grid.side).contains(offset));
        budget.counters.absorbed_moves += u64::from(is_stray && to != cluster.position(slot.lane()));
        cluster.shift(slot.lane(), offset.map(|offset| offset as i32));
        layout.note_bounds(slot.cluster());
    } else {
        migrate(layout, slot, to, arrivals, budget);
    }
}

/// The working memory of moving all entities at once.
#[derive(Debug, Default)]
pub(super) struct BulkMove {
    blocks: Vec<MovedBlock>,
}

impl BulkMove {
    /// Moves all entities in parallel, but for those who would leave the grid. It returns their ids, in order.
    pub fn run(
        &mut self,
        layout: &mut LooseGrid,
        arrivals: &mut Vec<Incoming>,
        budget: &mut UpkeepBudget,
        executor: &Executor,
        to: impl Fn(u32, Point) -> Point + Sync,
    ) -> Vec<u32> {
        let (grid, dead_zone) = (layout.grid, budget.settings.dead_zone);
        let mut parts: Vec<_> = layout.clusters.chunks_mut(BLOCK_CLUSTERS).collect();
        self.blocks.resize_with(parts.len(), MovedBlock::default);
        executor.for_each_zip(&mut parts, &mut self.blocks, |part, clusters, block| {
            for index in 0..clusters.len() {
                clusters.get(index + 1).inspect(|next| prefetch_part(*next, 0..offset_of!(SpatialCluster, tags)));
                if clusters[index].len() > 0 {
                    block.move_cluster(part * BLOCK_CLUSTERS + index, &mut clusters[index], &grid, dead_zone, &to);
                }
            }
        });
        let mut refused = Vec::new();
        for block in &mut self.blocks {
            block.shifted.drain(..).for_each(|(id, slot)| layout.slots.insert(id, slot.0));
            block.emptied.drain(..).for_each(|index| layout.close(index));
            budget.counters.migrations += block.leavers.len() as u64;
            budget.counters.absorbed_moves += std::mem::take(&mut block.absorbed_count);
            arrivals.append(&mut block.leavers);
            refused.append(&mut block.refused);
        }
        layout.tighten();
        refused.sort_unstable();
        refused
    }
}

/// Takes those in the dead zone out of the clusters that have grown too large, to be placed in their own cells.
pub(super) fn migrate_strays(layout: &mut LooseGrid, arrivals: &mut Vec<Incoming>, budget: &mut UpkeepBudget) {
    let limit = budget.settings.stray_extent;
    for index in (0..layout.clusters.len()).filter(|_| limit > 0.0) {
        let cluster = &layout.clusters[index];
        if cluster.len() > 0 && layout.extent(cluster.sides()) > limit {
            for lane in last_first(strays(cluster, &layout.grid)) {
                migrate(layout, Slot::new(index, lane), layout.clusters[index].position(lane), arrivals, budget);
            }
        }
    }
}

fn migrate(layout: &mut LooseGrid, slot: Slot, to: Bits, arrivals: &mut Vec<Incoming>, budget: &mut UpkeepBudget) {
    let (cell, at) = layout.grid.locate(to).expect("the point is in the grid");
    arrivals.push(Incoming { cell, item: SpatialItem { at, ..layout.take(slot) } });
    budget.counters.migrations += 1;
}

impl MovedBlock {
    #[inline]
    fn move_cluster(
        &mut self,
        index: usize,
        cluster: &mut SpatialCluster,
        grid: &CellGrid,
        dead_zone: f32,
        to: &impl Fn(u32, Point) -> Point,
    ) {
        let (allowed, before, mut leaving) = (AllowedOffsets::new(cluster, grid, dead_zone), cluster.at, 0);
        // A game's lookups by id miss the cache. In a short loop of their own, many are under way at once.
        let (mut points, len) = ([[0; 3]; LANES], cluster.len().min(LANES));
        for (lane, point) in points[..len].iter_mut().enumerate() {
            *point = to(cluster.ids[lane], Point::from_bits(cluster.position(lane))).bits();
        }
        for (lane, &point) in points[..len].iter().enumerate() {
            let offset = cluster.relative(point);
            if allowed.holds(offset) {
                (0..3).for_each(|axis| cluster.at[axis][lane] = offset[axis] as i32);
            } else {
                leaving |= u64::from(self.leave(cluster, lane, grid, point)) << lane;
            }
        }
        self.remove_leavers(index, cluster, grid, &before, leaving);
    }

    /// Returns whether the point is in the grid.
    #[inline(never)]
    fn leave(&mut self, cluster: &SpatialCluster, lane: usize, grid: &CellGrid, point: Bits) -> bool {
        let place = grid.locate(point);
        match place {
            Some((cell, at)) => self.leavers.push(Incoming { cell, item: SpatialItem { at, ..cluster.get(lane) } }),
            None => self.refused.push(cluster.ids[lane]),
        }
        place.is_some()
    }

    fn remove_leavers(
        &mut self,
        index: usize,
        cluster: &mut SpatialCluster,
        grid: &CellGrid,
        before: &[[i32; LANES]; 3],
        leaving: u64,
    ) {
        self.absorbed_count += u64::from((strays(cluster, grid) & cluster.moved_since(before)).count_ones());
        for lane in last_first(leaving) {
            cluster.swap_remove(lane);
        }
        self.shifted.extend(set_bits(leaving & cluster.live()).map(|lane| (cluster.ids[lane], Slot::new(index, lane))));
        self.emptied.extend((cluster.len() == 0).then_some(index));
        cluster.fit();
    }
}

/// The lanes whose centres are outside their cell.
fn strays(cluster: &SpatialCluster, grid: &CellGrid) -> u64 {
    cluster.outside([0; 3], [grid.side as i32 - 1; 3])
}

/// In this order, taking out a lane moves none that is still to come.
pub(super) fn last_first(lanes: u64) -> impl Iterator<Item = usize> {
    set_bits(lanes.reverse_bits()).map(|index| LANES - 1 - index)
}
