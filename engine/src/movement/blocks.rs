//! Cuts the world into blocks that are arbitrated in parallel.
//!
//! A block spans all layers and has one of four colours, as on a doubled chessboard. Its chains stay within a margin of
//! just under half a block, so two blocks of one colour never touch the same tile, and neighbours run in the order of
//! their colours. The cut shifts by half a block each tick, so that no place is always at a border.

use throng_jobs::{Executor, Tasks};

use super::plan::Plan;
use super::scheduling::{Scheduling, deal};
use crate::grid::Grid;
use crate::prefetch::prefetch_all;
use crate::spatial::Arena;
use crate::{Rect, Tile};

const SIDE: i32 = 64;

/// How far outside its block an agent can be pushed from. It looks and steps one tile further.
const MARGIN: i32 = SIDE / 2 - 2;

/// A block with so many movers holds a jam.
const JAM_MOVERS: u32 = 1024;

/// The cut of one tick. It never divides a chunk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    shift: i32,
    columns: i32,
    rows: i32,
}

impl Tiling {
    pub fn new(grid: &Grid, tick: u64) -> Tiling {
        let (shift, last) = (if tick.is_multiple_of(2) { 0 } else { SIDE / 2 }, grid.bounds.high());
        Tiling { shift, columns: (last.x + shift) / SIDE + 1, rows: (last.y + shift) / SIDE + 1 }
    }

    #[inline]
    pub fn block(self, tile: Tile) -> u32 {
        let along = |coordinate: i32| (coordinate + self.shift).cast_unsigned() / SIDE as u32;
        along(tile.y) * self.columns as u32 + along(tile.x)
    }

    fn place(self, block: usize) -> (i32, i32) {
        (block as i32 % self.columns, block as i32 / self.columns)
    }

    fn colour(self, block: usize) -> i32 {
        let (column, row) = self.place(block);
        row % 2 * 2 + column % 2
    }

    fn neighbours(self, block: usize) -> impl Iterator<Item = usize> {
        let around = Rect::new(self.place(block), self.place(block)).widened(1);
        let around = around.clamped(Rect::new((0, 0), (self.columns - 1, self.rows - 1)));
        around.tiles().map(move |at| (at.y * self.columns + at.x) as usize)
    }

    fn bounds(self, block: usize, grid: &Grid) -> Rect {
        let (column, row) = self.place(block);
        let low = Tile::new(column * SIDE - self.shift, row * SIDE - self.shift, 0);
        Rect::new(low, (low.x + SIDE - 1, low.y + SIDE - 1, grid.bounds.high().z)).widened(MARGIN)
    }
}

#[derive(Debug, Default)]
pub(super) struct Blocks {
    pub scheduling: Scheduling,
    /// By block: clusters and lanes, and the block's task.
    movers: Vec<Vec<(usize, u64)>>,
    task_of: Vec<usize>,
    /// The blocks that have movers, in the order of their tasks.
    busy: Vec<usize>,
    tasks: Tasks,
}

impl Blocks {
    /// Calls `settle` with the bounds and the movers of each block.
    pub fn run(
        &mut self,
        arena: &Arena,
        plans: &[Plan],
        tick: u64,
        executor: &Executor,
        settle: impl Fn(Rect, &[(usize, u64)]) + Sync,
    ) {
        let (grid, tiling) = (&arena.grid, Tiling::new(&arena.grid, tick));
        let count = self.movers.len().max((tiling.columns * tiling.rows) as usize);
        self.movers.resize_with(count, Vec::new);
        self.task_of.resize(count, 0);
        self.busy.drain(..).for_each(|block| self.movers[block].clear());
        for (cluster, plan) in plans.iter().enumerate() {
            for &(block, lanes) in &plan.blocks {
                let movers = &mut self.movers[block as usize];
                self.busy.extend(movers.is_empty().then_some(block as usize));
                movers.push((cluster, lanes));
            }
        }
        self.busy.sort_unstable_by_key(|&block| (tiling.colour(block), block));
        let run_block = |block: usize| {
            let bounds = tiling.bounds(block, grid);
            // In a jam, chains wander all over the margin.
            if count_lanes(&self.movers[block]) >= JAM_MOVERS {
                grid.chunks_in(bounds).for_each(|chunk| arena.board.prefetch_chunk(chunk));
                for &(cluster, _) in
                    tiling.neighbours(block).filter(|&other| other != block).flat_map(|other| &self.movers[other])
                {
                    prefetch_all(&plans[cluster].intents);
                    prefetch_all(&plans[cluster].decisions);
                }
            }
            settle(bounds, &self.movers[block]);
        };
        if self.scheduling == Scheduling::Dealt {
            let describe = |block: usize| (tiling.bounds(block, grid), count_lanes(&self.movers[block]));
            let colours = self.busy.chunk_by(|&a, &b| tiling.colour(a) == tiling.colour(b));
            return colours.for_each(|blocks| deal(blocks, executor, describe, run_block));
        }
        self.tasks.clear();
        for &block in &self.busy {
            let task = self.tasks.add(count_lanes(&self.movers[block]));
            self.task_of[block] = task;
            let goes_first =
                |&other: &usize| !self.movers[other].is_empty() && tiling.colour(other) < tiling.colour(block);
            tiling.neighbours(block).filter(goes_first).for_each(|other| self.tasks.order(self.task_of[other], task));
        }
        executor.run_tasks(&mut self.tasks, |task| run_block(self.busy[task]));
    }
}

fn count_lanes(movers: &[(usize, u64)]) -> u32 {
    movers.iter().map(|(_, lanes)| lanes.count_ones()).sum()
}
