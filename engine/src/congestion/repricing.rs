//! One price update, between its request and its publication.

use std::sync::Arc;

use throng_jobs::{Executor, Work};
use throng_shaders::congestion::{Averages, CongestionOutput, CongestionTask, PricePage};

use crate::world::prices::Prices;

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
    pub averages: Arc<Vec<Averages>>,
    pub prices: Arc<Prices>,
}

impl Work for Repricing {
    type Output = Repriced;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        self.task.advance(executor, ticks_left);
    }

    fn finish(self, executor: &Executor) -> Repriced {
        let CongestionOutput { averages, prices: pages, live } = self.task.finish(executor);
        let mut page_of = vec![None; self.chunk_count];
        let is_priced = |page: usize| live[page] && pages[page].as_flattened().chunks(64).any(|run| run != [0; 64]);
        for (page, &chunk) in self.chunks.iter().enumerate().filter(|&(page, _)| is_priced(page)) {
            page_of[chunk] = Some(page as u32);
        }
        let prices = Prices { version: self.version, page_of, pages, ..Prices::default() };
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
        CongestionOutput { averages: Arc::new(averages), prices: Arc::new(prices), live: Vec::new() }
    }
}

impl Clone for SpareBuffers {
    fn clone(&self) -> SpareBuffers {
        SpareBuffers::default()
    }
}
