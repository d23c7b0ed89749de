//! A congestion update on the CPU. Chunks are independent, so they are the unit of threading and of slicing.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use throng_jobs::{Executor, Work};

use super::{Averages, CongestionInput, CongestionOutput, NO_SOURCE, PricePage, averaged, classic, previous_averages};
use crate::KernelKind;
use crate::load::Load;
use crate::twin::{Progress, Twin};

/// A resumable congestion update.
#[derive(Debug)]
pub struct CongestionUpdate {
    pub(super) input: CongestionInput,
    pub(super) averages: Arc<Vec<Averages>>,
    pub(super) prices: Arc<Vec<PricePage>>,
    /// Atomic only so that it can be written beside the other two.
    pub(super) live: Vec<AtomicBool>,
    pub(super) progress: Progress,
}

impl CongestionUpdate {
    pub(crate) fn new(input: CongestionInput, spare: CongestionOutput) -> Self {
        let CongestionOutput { averages, prices, mut live } = spare;
        // New `Arc`s, since a GPU may know the old ones by their old contents.
        let mut averages = Arc::into_inner(averages).unwrap_or_default();
        let mut prices = Arc::into_inner(prices).unwrap_or_default();
        let chunk_count = input.chunk_count();
        match &input {
            CongestionInput::Classic { .. } => averages.clear(),
            CongestionInput::Averaged { previous, sources, .. } => {
                assert_eq!(sources.len(), chunk_count, "each chunk of traffic needs one source");
                let is_valid = |&source: &u32| source == NO_SOURCE || (source as usize) < previous.len();
                assert!(sources.iter().all(is_valid), "a source lies beyond the previous averages");
                averages.resize_with(chunk_count, Zeroable::zeroed);
            }
        }
        // What the spare held is overwritten, so it needs no clearing.
        prices.resize_with(chunk_count, Zeroable::zeroed);
        live.resize(chunk_count, false);
        let live = live.into_iter().map(AtomicBool::new).collect();
        Self {
            input,
            averages: Arc::new(averages),
            prices: Arc::new(prices),
            live,
            progress: Progress::new(chunk_count),
        }
    }
}

pub(super) fn own<T>(list: &mut Arc<Vec<T>>) -> &mut [T] {
    Arc::get_mut(list).expect("a result is shared only when it is complete")
}

impl Twin for CongestionUpdate {
    fn load(&self) -> Load {
        Load { kind: KernelKind::Congestion, size: self.live.len(), is_awaited: false }
    }
}

impl Work for CongestionUpdate {
    type Output = CongestionOutput;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.progress.take_share(ticks_left);
        if share.is_empty() {
            return;
        }
        let first = share.start;
        let live = &self.live[share.clone()];
        let prices = &mut own(&mut self.prices)[share.clone()];
        match &self.input {
            CongestionInput::Classic { occupied, unit } => executor.for_each(prices, |offset, prices| {
                live[offset].store(classic::update_chunk(&occupied[first + offset], *unit, prices), Relaxed);
            }),
            CongestionInput::Averaged { traffic, previous, sources, weights } => {
                executor.for_each_zip(&mut own(&mut self.averages)[share], prices, |offset, averages, prices| {
                    let previous = previous_averages(previous, sources[first + offset]);
                    let is_live =
                        averaged::update_chunk(&traffic[first + offset], previous, *weights, averages, prices);
                    live[offset].store(is_live, Relaxed);
                });
            }
        }
    }

    fn finish(mut self, executor: &Executor) -> CongestionOutput {
        self.advance(executor, 1);
        let live = self.live.into_iter().map(AtomicBool::into_inner).collect();
        CongestionOutput { averages: self.averages, prices: self.prices, live }
    }
}
