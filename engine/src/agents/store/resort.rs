//! Restores the storage order as agents wander: by cell, and along a Morton curve within each. This only speeds things up.
//!
//! The keys are taken in one tick and sorted as deferred work. The agents are then moved to that order, although they
//! have taken a few more steps. Only sparse cells share a cluster, so each touches few chunks or holds few agents in each.
//!
//! A large crowd is sorted a *window* of clusters at a time, so that no tick pays for all of it. Agents drift only a little
//! way along the order. The windows of every other sweep are shifted by half, which lets them drift across.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use throng_jobs::{Deferred, Executor};
use throng_shaders::Compute;
use throng_shaders::sort::{SortTask, Sorted};

use super::{AgentColumns, AgentUpkeep, Arena};
use crate::base::direction::set_bits;
use crate::base::morton;
use crate::base::processors::Processors;
use crate::base::simd::LANES;
use crate::base::slot::Slot;
use crate::{AgentId, Tile};

/// A cell is 64 tiles a side.
const CELL_SHIFT: u32 = 6;

/// The low bits of a key, which order a cell's squares of 2×2 tiles.
const CURVE_BITS: u32 = 10;

/// From a sort's request until it is applied.
const DELAY_TICKS: u64 = 3;

/// A sweep has so many windows, unless they would have fewer than the least clusters.
const WINDOWS: usize = 8;
const LEAST_WINDOW_CLUSTERS: usize = 64;

/// So many agents are looked up by one thread at a time.
const LOOK_UP_AGENTS: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Resort {
    pub pending: Deferred<SortTask>,
    /// Whether the state has just been restored.
    is_rewound: bool,
    /// The clusters of the pending sort, or none if it is of all.
    window: Option<Range<usize>>,
    /// How many windows have been sorted.
    window_count: usize,
    /// The arena's, when the pending sort was requested.
    disorder: u64,
    /// Who each key of the pending sort stands for.
    ids: Vec<AgentId>,
    keys: Vec<u32>,
    /// The new order with each agent's cell, where each new cluster starts in it, and those clusters.
    order: Vec<(Slot, u32)>,
    starts: Vec<usize>,
    spare: Vec<AgentColumns>,
}

impl Resort {
    /// Drops the pending sort. A game that keeps rolling back would never keep one that lands ticks later, so if the next
    /// tick wants one, it lands at once.
    pub fn rewind(&mut self) {
        self.pending.clear();
        self.is_rewound = true;
    }

    /// Requests a sort when the order has decayed, and applies the one that is due.
    pub fn update(&mut self, arena: &mut Arena, upkeep: AgentUpkeep, tick: u64, processors: Processors<'_>) {
        let (Processors { executor, compute }, steps) = (processors, u64::from(upkeep.resort_steps));
        let windows = (arena.clusters.len() / LEAST_WINDOW_CLUSTERS).clamp(1, WINDOWS);
        let is_rewound = std::mem::take(&mut self.is_rewound);
        if self.pending.is_empty() && steps > 0 && arena.disorder * windows as u64 > steps * arena.len() as u64 {
            // Newcomers may belong anywhere in the order, and those who have left leave clusters half empty.
            self.window = (windows > 1 && 2 * arena.turnover < arena.len()).then(|| self.next_window(arena, windows));
            self.take_keys(arena, executor);
            let keys = std::mem::take(&mut self.keys);
            match is_rewound {
                true => self.pending.request(Compute::cpu().sort(keys), tick),
                false => self.pending.request(compute.sort(keys), tick + DELAY_TICKS),
            }
            self.disorder = arena.disorder;
        }
        let mut due = None;
        self.pending.publish(executor, tick, |sorted| due = Some(sorted));
        if let Some(sorted) = due {
            self.list_slots(arena, &sorted, executor);
            (self.keys, arena.disorder) = (sorted.keys, arena.disorder.saturating_sub(self.disorder));
            self.cut_clusters(self.window.as_ref().map(|_| self.clusters(arena).len()));
            self.rearrange(arena, executor);
        }
    }

    fn next_window(&mut self, arena: &Arena, windows: usize) -> Range<usize> {
        // In halves of a window: a sweep from 0, and then one from 1, which has a window less.
        let turn = self.window_count % (2 * windows - 1);
        let first = if turn < windows { 2 * turn } else { 2 * (turn - windows) + 1 };
        self.window_count += 1;
        let [start, end] = [first, first + 2].map(|halves| halves * arena.clusters.len() / (2 * windows));
        start..end
    }

    /// The clusters that the pending sort is of, as far as they are still there.
    fn clusters(&self, arena: &Arena) -> Range<usize> {
        let count = arena.clusters.len();
        self.window.as_ref().map_or(0..count, |window| window.start.min(count)..window.end.min(count))
    }

    fn take_keys(&mut self, arena: &Arena, executor: &Executor) {
        let cells = [arena.grid.chunks_x, arena.grid.chunks_y].map(|chunks| chunks.div_ceil(2) as u32);
        let clusters = &arena.clusters[self.clusters(arena)];
        let count = clusters.iter().map(|cluster| cluster.len).sum();
        self.ids.resize(count, AgentId(0));
        self.keys.resize(count, 0);
        let (mut ids, mut keys) = (&mut self.ids[..], &mut self.keys[..]);
        let share = |cluster: &AgentColumns| ids.split_off_mut(..cluster.len).zip(keys.split_off_mut(..cluster.len));
        let mut shares: Vec<_> = clusters.iter().map_while(share).collect();
        executor.for_each(&mut shares, |index, (ids, keys)| {
            let cluster = &clusters[index];
            ids.copy_from_slice(&cluster.id[..cluster.len]);
            keys.iter_mut().zip(&cluster.tile).for_each(|(own, &tile)| *own = key(tile, cells));
        });
    }

    /// Lists the sorted agents that are still there, and then the newcomers.
    fn list_slots(&mut self, arena: &Arena, sorted: &Sorted, executor: &Executor) {
        const GONE: Slot = Slot(u32::MAX);
        let (any_is_gone, window) = (AtomicBool::new(false), self.clusters(arena));
        self.order.resize(sorted.order.len(), (GONE, 0));
        executor.for_each_chunk(&mut self.order, LOOK_UP_AGENTS, |part, order| {
            for (entry, &index) in order.iter_mut().zip(&sorted.order[part * LOOK_UP_AGENTS..]) {
                let slot = arena.slot(self.ids[index as usize]).filter(|slot| window.contains(&slot.cluster()));
                let slot = slot.unwrap_or_else(|| {
                    any_is_gone.store(true, Relaxed);
                    GONE
                });
                *entry = (slot, sorted.keys[index as usize] >> CURVE_BITS);
            }
        });
        if any_is_gone.into_inner() {
            self.order.retain(|&(slot, _)| slot != GONE);
        }
        let clusters = &arena.clusters[window.clone()];
        if self.order.len() < clusters.iter().map(|cluster| cluster.len).sum() {
            let mut listed = vec![0_u64; clusters.len()];
            self.order.iter().for_each(|(slot, _)| listed[slot.cluster() - window.start] |= 1 << slot.lane());
            for (index, (cluster, listed)) in window.zip(clusters.iter().zip(listed)) {
                let newcomers = set_bits(!listed).take_while(|&lane| lane < cluster.len);
                self.order.extend(newcomers.map(|lane| (Slot::new(index, lane), u32::MAX)));
            }
        }
    }

    /// Starts a cluster wherever one is full, and with each cell that does not fit into the last one. A window must keep its
    /// `count` of clusters, so there a cell starts one only while the rest still fit.
    fn cut_clusters(&mut self, count: Option<usize>) {
        self.starts.clear();
        let (mut start, len) = (0, self.order.len());
        while let Some(&(_, cell)) = self.order.get(start) {
            let end = start + self.order[start..].partition_point(|&(_, other)| other == cell);
            let has_room = count.is_none_or(|count| self.starts.len() + (len - start).div_ceil(LANES) <= count);
            // The vector loops take as long for a few agents as for a full cluster.
            if self.starts.last().is_none_or(|last| end - last > LANES) {
                let first = self.starts.last().filter(|_| !has_room).map_or(start, |last| last + LANES);
                self.starts.extend((first..end).step_by(LANES));
            }
            start = end;
        }
        self.starts.resize(count.unwrap_or(self.starts.len()) + 1, len);
    }

    /// Copies the agents into new clusters, in the new order.
    fn rearrange(&mut self, arena: &mut Arena, executor: &Executor) {
        let first = self.clusters(arena).start;
        self.spare.resize_with(self.starts.len() - 1, AgentColumns::new);
        executor.for_each(&mut self.spare, |index, cluster| {
            let members = &self.order[self.starts[index]..self.starts[index + 1]];
            cluster.gather(&arena.clusters, members.iter().map(|&(slot, _)| slot));
            arena.repoint(first + index, cluster);
        });
        if self.window.is_some() {
            return arena.overwrite_clusters(first, &self.spare, executor);
        }
        arena.swap_clusters(&mut self.spare);
        if self.spare.len() >= 2 * LEAST_WINDOW_CLUSTERS {
            self.spare = Vec::new();
        }
    }
}

/// A tile's sort key. `cells` is how many the world has in a row and in a column.
///
/// ```text
///  31                         10 9                                   0
/// | cell, by layer, row, column | Morton code of the 2×2 square in it |
/// ```
#[inline]
fn key(tile: Tile, cells: [u32; 2]) -> u32 {
    let [x, y, z] = [tile.x, tile.y, tile.z].map(i32::cast_unsigned);
    let place = morton::encode_2d(x >> 1 & 0x1F, y >> 1 & 0x1F);
    ((z * cells[1] + (y >> CELL_SHIFT)) * cells[0] + (x >> CELL_SHIFT)) << CURVE_BITS | place
}
