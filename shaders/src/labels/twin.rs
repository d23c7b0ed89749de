//! Labelling on the CPU: union-find over runs.
//!
//! A run is a stretch of joined tiles in one row, named by its first tile. A few word operations find all the runs of
//! a row, and one place for each stretch along which two runs touch, so the work follows runs and not tiles. The
//! higher root always goes under the lower, which makes a root its region's label.

use std::iter;

use throng_jobs::{Executor, Work};

use super::{Joins, Labels, NONE};
use crate::task::{Load, Progress, Twin};
use crate::{CHUNK_SIDE, CHUNK_TILES, KernelKind};

/// A labelling of many chunks.
#[derive(Debug)]
pub(crate) struct Labelling<'a> {
    pub(super) chunks: &'a [Joins],
    pub(super) labels: Vec<Labels>,
    pub(super) progress: Progress,
}

impl<'a> Labelling<'a> {
    pub fn new(chunks: &'a [Joins]) -> Self {
        Self { chunks, labels: bytemuck::zeroed_vec(chunks.len()), progress: Progress::new(chunks.len()) }
    }
}

impl Twin for Labelling<'_> {
    fn load(&self) -> Load {
        Load { kind: KernelKind::Labels, size: self.chunks.len(), is_awaited: true }
    }
}

impl Work for Labelling<'_> {
    type Output = Vec<Labels>;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.progress.take_share(ticks_left);
        let chunks = &self.chunks[share.clone()];
        executor.for_each(&mut self.labels[share], |index, labels| *labels = label_chunk(&chunks[index]));
    }

    fn finish(mut self, executor: &Executor) -> Vec<Labels> {
        self.advance(executor, 1);
        self.labels
    }
}

/// Labels one chunk at once, on this thread.
pub fn label_chunk(joins: &Joins) -> Labels {
    let rows: [Row; CHUNK_SIDE] = std::array::from_fn(|y| Row::new(joins, y));
    let mut forest = Forest([0; CHUNK_TILES]);
    for row in &rows {
        for x in set_bits(row.starts) {
            forest.plant(row.first_tile + x);
        }
    }
    for ([above, below], south) in rows.array_windows().zip(joins.south) {
        let touching = south & above.open & below.open;
        let same_runs_as_west = (touching & above.east & below.east) << 1;
        for x in set_bits(touching & !same_runs_as_west) {
            forest.unite(above.run_at(x), below.run_at(x));
        }
    }

    // Fills of a fixed width are a few vector stores with no branch. Each overshoots, and the next one repairs that.
    let mut padded = [NONE; CHUNK_TILES + CHUNK_SIDE];
    for row in &rows {
        for (start, last) in set_bits(row.starts).zip(set_bits(row.open & !row.east)) {
            let label = forest.settle(row.first_tile + start);
            padded[usize::from(row.first_tile + start)..][..CHUNK_SIDE].fill(label);
            padded[usize::from(row.first_tile + last + 1)..][..CHUNK_SIDE].fill(NONE);
        }
    }
    *padded.first_chunk().expect("padding only adds tiles")
}

struct Row {
    first_tile: u16,
    open: u32,
    /// The east joins that count.
    east: u32,
    /// The first tile of each run.
    starts: u32,
}

impl Row {
    fn new(joins: &Joins, y: usize) -> Self {
        let open = joins.open[y];
        let east = joins.east[y] & open & (open >> 1);
        Self { first_tile: (y * CHUNK_SIDE) as u16, open, east, starts: open & !(east << 1) }
    }

    /// The run that holds the open tile at `x`.
    fn run_at(&self, x: u16) -> u16 {
        self.first_tile + x - (self.starts << (31 - x)).leading_zeros() as u16
    }
}

/// The parent of each run, which is never higher than the run itself.
struct Forest([u16; CHUNK_TILES]);

impl Forest {
    fn parent(&mut self, run: u16) -> &mut u16 {
        // The remainder changes nothing, and spares a bounds check.
        &mut self.0[usize::from(run) % CHUNK_TILES]
    }

    fn plant(&mut self, run: u16) {
        *self.parent(run) = run;
    }

    /// Points `run` at its grandparent and returns that. It is the root, if all lower runs were settled before.
    fn settle(&mut self, run: u16) -> u16 {
        let parent = *self.parent(run);
        let grandparent = *self.parent(parent);
        *self.parent(run) = grandparent;
        grandparent
    }

    fn root(&mut self, mut run: u16) -> u16 {
        while *self.parent(run) != run {
            run = self.settle(run);
        }
        run
    }

    fn unite(&mut self, one: u16, other: u16) {
        let (one, other) = (self.root(one), self.root(other));
        *self.parent(one.max(other)) = one.min(other);
    }
}

fn set_bits(mut bits: u32) -> impl Iterator<Item = u16> {
    iter::from_fn(move || {
        (bits != 0).then(|| {
            let lowest = bits.trailing_zeros() as u16;
            bits &= bits - 1;
            lowest
        })
    })
}
