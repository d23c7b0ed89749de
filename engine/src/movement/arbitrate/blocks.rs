//! Sorts a tick's movers into the blocks of its [`Tiling`], and runs each block once its earlier neighbours are done.
//!
//! That order and a block's bounds decide results. All else here only speeds things up.

use throng_jobs::{Executor, Tasks};

use super::scheduling::{Scheduling, deal};
use crate::agents::occupancy::{OccupancyChunk, OccupancyGrid};
use crate::base::grid::{SIDE, TileIndex};
use crate::base::prefetch::prefetch_all;
use crate::movement::bid::Bid;
use crate::movement::proposals::Proposals;
use crate::movement::scene::MovementScene;
use crate::movement::tiling::{COLOURS, MAX_MARGIN_TILES, Tiling};
use crate::{Rect, Tile};

/// A block with this many movers holds a jam. It takes long, so it starts early, and more is prefetched for it.
const JAM_MOVERS: u32 = 1024;

/// One block of one tick.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArbitrationBlock<'a> {
    /// Clusters, and masks of their lanes.
    pub movers: &'a [(usize, u64)],
    pub mover_count: usize,
    /// By [`Tiling::quarter`], as far as they are in the world.
    pub chunks: [Option<usize>; 4],
    /// Its tiles, with the margin.
    pub bounds: Rect,
}

impl ArbitrationBlock<'_> {
    /// The tile of the mover that made `bid`.
    #[inline(always)]
    pub fn tile_index(&self, bid: Bid) -> TileIndex {
        let tile = bid.tile_in_block();
        TileIndex::new(self.chunks[tile.chunk()].expect("a mover is in the world"), tile.local())
    }
}

/// The movers of one block.
#[derive(Debug, Default)]
struct MoverBin {
    movers: Vec<(usize, u64)>,
    mover_count: u32,
    task: usize,
}

/// The blocks that have movers, as tasks that wait for each other.
#[derive(Debug, Default)]
pub(super) struct BlockSchedule {
    pub scheduling: Scheduling,
    /// By block.
    bins: Vec<MoverBin>,
    /// By task, its block and that block's position.
    active: Vec<(usize, Tile)>,
    tasks: Tasks,
}

impl BlockSchedule {
    pub fn clear(&mut self) {
        self.tasks.clear();
        for (block, _) in self.active.drain(..) {
            self.bins[block].movers.clear();
            self.bins[block].mover_count = 0;
        }
    }

    /// Lists the movers of each block, and orders the blocks. The schedule must be clear.
    pub fn fill(&mut self, proposals: Proposals<'_>, tiling: Tiling) {
        self.bins.resize_with(self.bins.len().max(tiling.block_count()), MoverBin::default);
        for (cluster, masks) in proposals.masks.iter().enumerate() {
            for &(block, lanes) in masks.blocks.iter().filter(|&&(_, lanes)| lanes != 0) {
                let (block, bin) = (block as usize, &mut self.bins[block as usize]);
                if bin.movers.is_empty() {
                    self.active.push((block, tiling.position(block)));
                }
                bin.movers.push((cluster, lanes));
                bin.mover_count += lanes.count_ones();
            }
        }
        self.active.sort_unstable_by_key(|&(_, position)| Tiling::sweep_order(position));
        for &(block, position) in &self.active {
            // Jams start first, and the rest keep their order.
            let task = self.tasks.add(self.bins[block].mover_count / JAM_MOVERS);
            self.bins[block].task = task;
            let earlier = tiling.earlier_neighbours(position).map(|other| &self.bins[other]);
            earlier.filter(|other| other.mover_count > 0).for_each(|other| self.tasks.order(other.task, task));
        }
    }

    /// Calls `arbitrate` with each block that has movers, after prefetching what it will read.
    pub fn run(
        &mut self,
        scene: &MovementScene<'_>,
        occupancy: &OccupancyGrid,
        proposals: Proposals<'_>,
        executor: &Executor,
        arbitrate: impl Fn(ArbitrationBlock<'_>) + Sync,
    ) {
        let (grid, bins, margin) = (scene.grid, &self.bins, scene.rules.block_margin_tiles);
        debug_assert!(margin <= MAX_MARGIN_TILES, "the rules' margin lets blocks of one colour meet");
        let (tiling, entered) = (Tiling::new(grid, scene.tick), |chunk| occupancy.chunk(chunk));
        let run_task = |task: usize| {
            let (index, position) = self.active[task];
            let (area, MoverBin { movers, mover_count, .. }) = (tiling.area(position), &bins[index]);
            let corners = [(0, 0), (SIDE, 0), (0, SIDE), (SIDE, SIDE)];
            let chunks = corners.map(|(dx, dy)| grid.index_of(area.low().offset(dx, dy)).map(TileIndex::chunk));
            let bounds = area.widened(margin);
            chunks.into_iter().flatten().filter_map(entered).for_each(OccupancyChunk::prefetch_rows);
            movers.iter().for_each(|&(cluster, _)| proposals.prefetch_bids_and_ranks(cluster));
            movers.iter().for_each(|&(cluster, _)| proposals.prefetch_intents(cluster));
            // In a jam, chains wander all over the margin.
            if *mover_count >= JAM_MOVERS {
                let around = tiling.neighbours(position).flat_map(|other| &bins[other].movers);
                around.for_each(|&(cluster, _)| proposals.prefetch_intents(cluster));
                grid.chunks_in(bounds).filter_map(entered).for_each(prefetch_all);
            }
            arbitrate(ArbitrationBlock { movers, mover_count: *mover_count as usize, chunks, bounds });
        };
        if self.scheduling != Scheduling::Dealt {
            return executor.run_tasks(&mut self.tasks, run_task);
        }
        for colour in 0..COLOURS {
            let tasks: Vec<_> =
                (0..self.active.len()).filter(|&task| Tiling::colour(self.active[task].1) == colour).collect();
            let describe = |task: usize| (tiling.area(self.active[task].1), bins[self.active[task].0].mover_count);
            if !tasks.is_empty() {
                deal(&tasks, executor, describe, run_task);
            }
        }
    }
}
