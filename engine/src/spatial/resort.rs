//! Restores the storage order as agents wander: by cell, and along a Morton curve within each.

use throng_jobs::{Deferred, Executor};
use throng_shaders::sort::{Sorted, Task};

use super::agent_index::AgentUpkeep;
use super::{Arena, Columns, LANES, Slot, Workers};
use crate::{AgentId, Tile};

/// A cell is 64 tiles a side.
const CELL_SHIFT: u32 = 6;

/// The low bits of a key, which order a cell's squares of 2×2 tiles.
const CURVE_BITS: u32 = 10;

const DELAY_TICKS: u64 = 4;

#[derive(Debug, Default)]
pub(crate) struct Resort {
    pub pending: Deferred<Task>,
    /// Who each key of the pending sort stands for.
    ids: Vec<AgentId>,
    keys: Vec<u32>,
    /// The new order, where each new cluster starts in it, and those clusters.
    order: Vec<Slot>,
    starts: Vec<usize>,
    spare: Vec<Columns>,
    is_listed: Vec<u64>,
}

impl Resort {
    /// Applies the sort that is due, and requests the next when the order has decayed.
    pub fn update(&mut self, arena: &mut Arena, upkeep: AgentUpkeep, tick: u64, workers: Workers<'_>) {
        let (Workers { executor, compute }, steps) = (workers, u64::from(upkeep.resort_steps));
        let mut due = None;
        self.pending.publish(executor, tick, |sorted| due = Some(sorted));
        if let Some(sorted) = due {
            self.list(arena, &sorted);
            self.keys = sorted.keys;
            self.rearrange(arena, executor);
        } else if self.pending.is_empty() && steps > 0 && arena.disorder > steps * arena.len() as u64 {
            arena.disorder = 0;
            let cells = [arena.grid.chunks_x, arena.grid.chunks_y].map(|chunks| chunks.div_ceil(2) as u32);
            self.ids.clear();
            self.keys.clear();
            for cluster in &arena.clusters {
                self.ids.extend(&cluster.id[..cluster.len]);
                self.keys.extend(cluster.tile[..cluster.len].iter().map(|&tile| key(tile, cells)));
            }
            self.pending.request(compute.sort(std::mem::take(&mut self.keys)), tick + DELAY_TICKS);
        }
    }

    /// Lists the sorted agents that are still there, and then the newcomers.
    fn list(&mut self, arena: &Arena, sorted: &Sorted) {
        self.order.clear();
        self.starts.clear();
        self.is_listed.clear();
        self.is_listed.resize(arena.clusters.len(), 0);
        let mut cell = None;
        let mut add = |slot: Slot, own_cell: u32| {
            let is_full = self.starts.last().is_some_and(|start| self.order.len() - start == LANES);
            if cell.replace(own_cell) != Some(own_cell) || is_full {
                self.starts.push(self.order.len());
            }
            self.order.push(slot);
        };
        for &index in &sorted.order {
            if let Some(slot) = arena.slot(self.ids[index as usize]) {
                add(slot, sorted.keys[index as usize] >> CURVE_BITS);
                self.is_listed[slot.cluster()] |= 1 << slot.lane();
            }
        }
        for (index, (cluster, listed)) in arena.clusters.iter().zip(&self.is_listed).enumerate() {
            if listed.count_ones() as usize != cluster.len {
                (0..cluster.len)
                    .filter(|lane| listed >> lane & 1 == 0)
                    .for_each(|lane| add(Slot::new(index, lane), u32::MAX));
            }
        }
        self.starts.push(self.order.len());
    }

    fn rearrange(&mut self, arena: &mut Arena, executor: &Executor) {
        self.spare.resize_with(self.starts.len() - 1, Columns::new);
        executor.for_each(&mut self.spare, |index, cluster| {
            let members = &self.order[self.starts[index]..self.starts[index + 1]];
            (cluster.len, cluster.walkers) = (members.len(), 0);
            for (lane, &slot) in members.iter().enumerate() {
                let record = arena.get(slot);
                cluster.set(lane, &record);
                arena.point(&record, Some(Slot::new(index, lane)));
            }
        });
        std::mem::swap(&mut arena.clusters, &mut self.spare);
    }
}

/// `cells` is how many the world has in a row and in a column.
#[inline]
fn key(tile: Tile, cells: [u32; 2]) -> u32 {
    let [x, y, z] = [tile.x, tile.y, tile.z].map(i32::cast_unsigned);
    let spread = |coordinate: u32| {
        let bits = coordinate >> 1 & 0x1F;
        let bits = (bits | bits << 4) & 0x10F;
        let bits = (bits | bits << 2) & 0x133;
        (bits | bits << 1) & 0x155
    };
    ((z * cells[1] + (y >> CELL_SHIFT)) * cells[0] + (x >> CELL_SHIFT)) << CURVE_BITS | spread(y) << 1 | spread(x)
}
