//! One price update, between its request and its publication.

use std::sync::Arc;

use throng_jobs::{Executor, SharedWork, Work};
use throng_shaders::congestion::{Averages, CongestionOutput, CongestionTask, PricePage, RunningAverages};

use super::gathering::Gathering;
use crate::world::prices::Prices;

/// How far an update has come is no part of the state.
#[derive(Clone, Debug)]
pub(super) enum PendingUpdate {
    /// With the tick in which the kernel is to start.
    Gathering(SharedWork<Gathering>, u64),
    Repricing(SharedWork<Repricing>),
}

#[derive(Debug)]
pub(super) struct Repricing {
    pub task: CongestionTask,
    /// The chunks that the task was given, and how many the world has.
    pub chunks: Arc<[usize]>,
    pub chunk_count: usize,
    pub version: u64,
}

/// What an update gives.
#[derive(Clone, Debug)]
pub(super) struct Repriced {
    pub averages: RunningAverages,
    pub prices: Arc<Prices>,
}

impl Work for Repricing {
    type Output = Repriced;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        self.task.advance(executor, ticks_left);
    }

    fn finish(self, executor: &Executor) -> Repriced {
        let CongestionOutput { averages, prices: pages, price_sums: sums } = self.task.finish(executor);
        let mut page_of = vec![None; self.chunk_count];
        for (page, &chunk) in self.chunks.iter().enumerate().filter(|&(page, _)| sums[page] != 0) {
            page_of[chunk] = Some(page as u32);
        }
        let prices = Prices { version: self.version, page_of, pages, sums, ..Prices::default() };
        Repriced { averages, prices: Arc::new(prices) }
    }
}

/// The buffers of an old update, which the next one fills again. A clone has none, so that snapshots do not copy them.
#[derive(Debug, Default)]
pub(super) struct SpareBuffers {
    pub averages: Vec<Averages>,
    pub prices: Vec<PricePage>,
}

impl SpareBuffers {
    pub fn take(&mut self) -> CongestionOutput {
        let SpareBuffers { averages, prices } = std::mem::take(self);
        CongestionOutput { averages: averages.into(), prices: Arc::new(prices), price_sums: Vec::new() }
    }
}

impl Clone for SpareBuffers {
    fn clone(&self) -> SpareBuffers {
        SpareBuffers::default()
    }
}
