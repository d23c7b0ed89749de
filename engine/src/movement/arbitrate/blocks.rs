//! Sorts a tick's movers into the blocks of its [`Tiling`], and runs each block when its neighbours allow.

use throng_jobs::{Executor, Tasks};

use super::free_moves::Bid;
use super::scheduling::{Scheduling, deal};
use crate::agents::occupancy::OccupancyChunk;
use crate::agents::store::Arena;
use crate::base::grid::{SIDE, TileIndex};
use crate::base::prefetch::prefetch_all;
use crate::movement::proposals::Plans;
use crate::movement::tiling::{MARGIN, Tiling};
use crate::{Rect, Tile};

/// A block with so many movers holds a jam.
const JAM_MOVERS: u32 = 1024;

/// One block of one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block<'a> {
    /// Clusters, and lanes in them.
    pub movers: &'a [(usize, u64)],
    pub mover_count: usize,
    /// By [`Tiling::quarter`], as far as they are in the world.
    pub chunks: [Option<usize>; 4],
    /// With the margin.
    pub bounds: Rect,
}

impl Block<'_> {
    /// The tile of one of its movers' bids.
    #[inline(always)]
    pub fn tile_index(&self, bid: Bid) -> TileIndex {
        TileIndex::new(self.chunks[bid.place().chunk()].expect("a mover is in the world"), bid.place().local())
    }
}

#[derive(Debug, Default)]
struct Bin {
    movers: Vec<(usize, u64)>,
    mover_count: u32,
    task: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Blocks {
    pub scheduling: Scheduling,
    /// By block.
    bins: Vec<Bin>,
    /// The blocks that have movers, and their places, in the order of their tasks.
    busy: Vec<(usize, Tile)>,
    tasks: Tasks,
}

impl Blocks {
    pub fn clear(&mut self) {
        self.tasks.clear();
        for (block, _) in self.busy.drain(..) {
            self.bins[block].movers.clear();
            self.bins[block].mover_count = 0;
        }
    }

    /// Lists the movers of each block. It must be clear.
    pub fn fill(&mut self, plans: Plans<'_>, tiling: Tiling) {
        self.bins.resize_with(self.bins.len().max(tiling.block_count()), Bin::default);
        for (cluster, roll) in plans.rolls.iter().enumerate() {
            for &(block, lanes) in roll.blocks.iter().filter(|&&(_, lanes)| lanes != 0) {
                let (block, bin) = (block as usize, &mut self.bins[block as usize]);
                if bin.movers.is_empty() {
                    self.busy.push((block, tiling.place(block)));
                }
                bin.movers.push((cluster, lanes));
                bin.mover_count += lanes.count_ones();
            }
        }
        self.busy.sort_unstable_by_key(|&(_, place)| Tiling::sweep_order(place));
        for &(block, place) in &self.busy {
            // Jams start first, and the rest keep their order.
            let task = self.tasks.add(self.bins[block].mover_count / JAM_MOVERS);
            self.bins[block].task = task;
            let earlier = tiling.earlier_neighbours(place).map(|other| &self.bins[other]);
            earlier.filter(|other| other.mover_count > 0).for_each(|other| self.tasks.order(other.task, task));
        }
    }

    /// Calls `settle` with each block that has movers.
    pub fn run(
        &mut self,
        arena: &Arena,
        plans: Plans<'_>,
        tiling: Tiling,
        executor: &Executor,
        settle: impl Fn(Block<'_>) + Sync,
    ) {
        let (grid, bins) = (&arena.grid, &self.bins);
        let run_task = |task: usize| {
            let (index, place) = self.busy[task];
            let (area, Bin { movers, mover_count, .. }) = (tiling.area(place), &bins[index]);
            let corners = [(0, 0), (SIDE, 0), (0, SIDE), (SIDE, SIDE)];
            let chunks = corners.map(|(dx, dy)| grid.index_of(area.low().offset(dx, dy)).map(TileIndex::chunk));
            let block = Block { movers, mover_count: *mover_count as usize, chunks, bounds: area.widened(MARGIN) };
            chunks
                .into_iter()
                .flatten()
                .filter_map(|chunk| arena.occupancy.chunk(chunk))
                .for_each(OccupancyChunk::prefetch_rows);
            movers.iter().for_each(|&(cluster, _)| plans.prefetch_turns(cluster));
            movers.iter().for_each(|&(cluster, _)| plans.prefetch_intents(cluster));
            // In a jam, chains wander all over the margin.
            if *mover_count >= JAM_MOVERS {
                let around = tiling.neighbours(place).flat_map(|other| &bins[other].movers);
                around.for_each(|&(cluster, _)| plans.prefetch_intents(cluster));
                grid.chunks_in(block.bounds).filter_map(|chunk| arena.occupancy.chunk(chunk)).for_each(prefetch_all);
            }
            settle(block);
        };
        if self.scheduling != Scheduling::Dealt {
            return executor.run_tasks(&mut self.tasks, run_task);
        }
        for colour in 0..4 {
            let tasks: Vec<_> =
                (0..self.busy.len()).filter(|&task| Tiling::colour(self.busy[task].1) == colour).collect();
            let describe = |task: usize| (tiling.area(self.busy[task].1), bins[self.busy[task].0].mover_count);
            if !tasks.is_empty() {
                deal(&tasks, executor, describe, run_task);
            }
        }
    }
}
