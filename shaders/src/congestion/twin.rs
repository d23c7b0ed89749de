//! A congestion update on the CPU. Chunks are independent, so they are the unit of threading and of slicing.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use throng_jobs::{Executor, Work};

use super::{Averages, Input, NO_SOURCE, Output, Prices, averaged, classic, previous_averages};
use crate::task::Progress;

/// A resumable congestion update.
#[derive(Debug)]
pub struct Update {
    pub(super) input: Input,
    pub(super) averages: Vec<Averages>,
    pub(super) prices: Vec<Prices>,
    /// Atomic only so that it can be written beside the other two.
    pub(super) live: Vec<AtomicBool>,
    pub(super) progress: Progress,
}

impl Update {
    pub(crate) fn new(input: Input, spare: Output) -> Self {
        let Output { mut averages, mut prices, mut live } = spare;
        let chunk_count = input.chunk_count();
        match &input {
            Input::Classic { .. } => averages.clear(),
            Input::Averaged { previous, sources, .. } => {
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
        Self { input, averages, prices, live, progress: Progress::new(chunk_count) }
    }
}

impl Work for Update {
    type Output = Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.progress.take_share(ticks_left);
        let first = share.start;
        let live = &self.live[share.clone()];
        let prices = &mut self.prices[share.clone()];
        match &self.input {
            Input::Classic { occupied, unit } => executor.for_each(prices, |offset, prices| {
                live[offset].store(classic::update_chunk(&occupied[first + offset], *unit, prices), Relaxed);
            }),
            Input::Averaged { traffic, previous, sources, weights } => {
                executor.for_each_zip(&mut self.averages[share], prices, |offset, averages, prices| {
                    let previous = previous_averages(previous, sources[first + offset]);
                    let is_live =
                        averaged::update_chunk(&traffic[first + offset], previous, *weights, averages, prices);
                    live[offset].store(is_live, Relaxed);
                });
            }
        }
    }

    fn finish(mut self, executor: &Executor) -> Output {
        self.advance(executor, 1);
        let live = self.live.into_iter().map(AtomicBool::into_inner).collect();
        Output { averages: self.averages, prices: self.prices, live }
    }
}
