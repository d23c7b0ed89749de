//! Moves entities, and takes those who leave their cells out of their clusters.

use std::mem::offset_of;

use super::{Keeper, extent};
use crate::base::direction::set_bits;
use crate::base::geometry::{Bits, Point, axes};
use crate::base::prefetch::prefetch_part;
use crate::base::simd::LANES;
use crate::base::slot::Slot;
use crate::base::workers::Workers;
use crate::queries::spatial::cells::CellGrid;
use crate::queries::spatial::layout::{Arrival, Cluster, Item, Layout};

/// Clusters that one thread moves at a time.
const BLOCK_CLUSTERS: usize = 64;

/// What moving some clusters' entities leaves for one thread to do.
#[derive(Debug, Default)]
pub(super) struct Block {
    leavers: Vec<Arrival>,
    /// Those who took a leaver's lane.
    shifted: Vec<(u32, Slot)>,
    emptied: Vec<usize>,
    refused: Vec<u32>,
    absorbed_count: u64,
}

/// The offsets that a cluster's entities may have: its cell and the dead zone, as far as they are in the grid.
struct Zone {
    low: Bits,
    sides: [u64; 3],
}

impl Zone {
    #[inline]
    fn new(cluster: &Cluster, grid: &CellGrid, dead_zone: f32) -> Zone {
        let margin = (grid.side as f64 * f64::from(dead_zone)) as i64;
        let low = cluster.relative(grid.inside.low).map(|low| low.max(-margin));
        let high = cluster.relative(grid.inside.high).map(|high| high.min(grid.side - 1 + margin));
        Zone { low, sides: axes(|axis| (high[axis] - low[axis]) as u64) }
    }

    #[inline(always)]
    fn holds(&self, offset: Bits) -> bool {
        (0..3).all(|axis| (offset[axis] - self.low[axis]) as u64 <= self.sides[axis])
    }
}

impl Keeper {
    /// Moves an entity to a point in the grid. If it leaves its cell it becomes an arrival.
    pub(in crate::queries::spatial) fn shift(&mut self, layout: &mut Layout, slot: Slot, to: Bits) {
        let (grid, cluster) = (&layout.grid, &mut layout.clusters[slot.cluster()]);
        let offset = cluster.relative(to);
        if Zone::new(cluster, grid, self.settings.dead_zone).holds(offset) {
            let is_stray = offset.iter().any(|offset| !(0..grid.side).contains(offset));
            self.counters.absorbed_moves += u64::from(is_stray && to != cluster.position(slot.lane()));
            cluster.shift(slot.lane(), offset.map(|offset| offset as i32));
            layout.note_bounds(slot.cluster());
        } else {
            self.migrate(layout, slot, to);
        }
    }

    /// Moves all `count` entities, but for those who would leave the grid. It returns their ids, in order.
    pub(in crate::queries::spatial) fn shift_all(
        &mut self,
        layout: &mut Layout,
        count: usize,
        workers: Workers<'_>,
        to: impl Fn(u32, Point) -> Point + Sync,
    ) -> Vec<u32> {
        let (grid, dead_zone) = (layout.grid, self.settings.dead_zone);
        let mut parts: Vec<_> = layout.clusters.chunks_mut(BLOCK_CLUSTERS).collect();
        self.blocks.resize_with(parts.len(), Block::default);
        workers.executor.for_each_zip(&mut parts, &mut self.blocks, |part, clusters, block| {
            for index in 0..clusters.len() {
                clusters.get(index + 1).inspect(|next| prefetch_part(*next, 0..offset_of!(Cluster, tags)));
                if clusters[index].len() > 0 {
                    block.shift(part * BLOCK_CLUSTERS + index, &mut clusters[index], &grid, dead_zone, &to);
                }
            }
        });
        let mut refused = Vec::new();
        for block in &mut self.blocks {
            block.shifted.drain(..).for_each(|(id, slot)| layout.slots.insert(id, slot.0));
            block.emptied.drain(..).for_each(|index| layout.close(index));
            self.counters.migrations += block.leavers.len() as u64;
            self.counters.absorbed_moves += std::mem::take(&mut block.absorbed_count);
            self.arrivals.append(&mut block.leavers);
            refused.append(&mut block.refused);
        }
        layout.tighten();
        self.settle(layout, count, workers);
        refused.sort_unstable();
        refused
    }

    /// Moves those in the dead zone to their cells, where their cluster has grown too large.
    pub(super) fn send_strays_home(&mut self, layout: &mut Layout, count: usize, workers: Workers<'_>) {
        let limit = self.settings.stray_extent;
        for index in (0..layout.clusters.len()).filter(|_| limit > 0.0) {
            let cluster = &layout.clusters[index];
            if cluster.len() > 0 && extent(cluster.sides(), layout) > limit {
                for lane in last_first(strays(cluster, &layout.grid)) {
                    self.migrate(layout, Slot::new(index, lane), layout.clusters[index].position(lane));
                }
            }
        }
        if !self.arrivals.is_empty() {
            self.settle(layout, count, workers);
            layout.tighten();
        }
    }

    fn migrate(&mut self, layout: &mut Layout, slot: Slot, to: Bits) {
        let (cell, at) = layout.grid.locate(to).expect("the point is in the grid");
        self.arrivals.push(Arrival { cell, item: Item { at, ..layout.take(slot) } });
        self.counters.migrations += 1;
    }
}

impl Block {
    #[inline]
    fn shift(
        &mut self,
        index: usize,
        cluster: &mut Cluster,
        grid: &CellGrid,
        dead_zone: f32,
        to: &impl Fn(u32, Point) -> Point,
    ) {
        let (zone, before, mut leaving) = (Zone::new(cluster, grid, dead_zone), cluster.at, 0);
        // A game's lookups by id miss the cache. In a short loop of their own, many are under way at once.
        let (mut points, len) = ([[0; 3]; LANES], cluster.len().min(LANES));
        for (lane, point) in points[..len].iter_mut().enumerate() {
            *point = to(cluster.ids[lane], Point::from_bits(cluster.position(lane))).bits();
        }
        for (lane, &point) in points[..len].iter().enumerate() {
            let offset = cluster.relative(point);
            if zone.holds(offset) {
                (0..3).for_each(|axis| cluster.at[axis][lane] = offset[axis] as i32);
            } else {
                leaving |= u64::from(self.leave(cluster, lane, grid, point)) << lane;
            }
        }
        self.tidy(index, cluster, grid, &before, leaving);
    }

    /// Returns whether the point is in the grid.
    #[inline(never)]
    fn leave(&mut self, cluster: &Cluster, lane: usize, grid: &CellGrid, point: Bits) -> bool {
        let place = grid.locate(point);
        match place {
            Some((cell, at)) => self.leavers.push(Arrival { cell, item: Item { at, ..cluster.get(lane) } }),
            None => self.refused.push(cluster.ids[lane]),
        }
        place.is_some()
    }

    fn tidy(&mut self, index: usize, cluster: &mut Cluster, grid: &CellGrid, before: &[[i32; LANES]; 3], leaving: u64) {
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
fn strays(cluster: &Cluster, grid: &CellGrid) -> u64 {
    cluster.outside([0; 3], [grid.side as i32 - 1; 3])
}

/// In this order, taking out a lane moves none that is still to come.
pub(super) fn last_first(lanes: u64) -> impl Iterator<Item = usize> {
    set_bits(lanes.reverse_bits()).map(|index| LANES - 1 - index)
}
