//! A congestion update on the CPU. Chunks are independent, so they are the unit of threading and of slicing.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use throng_jobs::{Executor, Work};

use super::{Averages, CongestionInput, CongestionOutput, NO_SOURCE, PricePage, RunningAverages, averaged, classic};
use crate::KernelKind;
use crate::cpu::{CpuFallback, StepsLeft};
use crate::shape::CallShape;

/// A GPU sends the averages back with one update in so many. The CPU never has more than that to work out again.
const CHECKPOINT_UPDATES: usize = 16;

/// A resumable congestion update.
#[derive(Debug)]
pub struct CongestionUpdate {
    pub(super) input: CongestionInput,
    /// Whether a GPU is to send the averages back.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub(crate) is_checkpoint: bool,
    pub(super) averages: Vec<Averages>,
    /// Takes the place of those once a GPU has answered.
    pub(super) answered_averages: Option<RunningAverages>,
    pub(super) prices: Arc<Vec<PricePage>>,
    /// Atomic only so that a parallel loop over the two lists above can write it too.
    pub(super) price_sums: Vec<AtomicU32>,
    pub(super) steps_left: StepsLeft,
}

impl CongestionUpdate {
    pub(crate) fn new(input: CongestionInput, spare: CongestionOutput) -> Self {
        // New `Arc`s, since a GPU may know the old ones by their old contents.
        let (mut averages, mut prices) =
            (spare.averages.into_spare(), Arc::into_inner(spare.prices).unwrap_or_default());
        let (chunk_count, mut is_checkpoint) = (input.chunk_count(), false);
        match &input {
            CongestionInput::Classic { .. } => averages.clear(),
            CongestionInput::Averaged { lanes, previous, sources, .. } => {
                assert_eq!(lanes.len(), chunk_count, "each chunk of traffic needs its lanes");
                assert_eq!(sources.len(), chunk_count, "each chunk of traffic needs one source");
                let is_valid = |&source: &u32| source == NO_SOURCE || (source as usize) < previous.chunk_count();
                assert!(sources.iter().all(is_valid), "a source lies beyond the previous averages");
                resize(&mut averages, chunk_count);
                is_checkpoint = previous.logged_updates() + 1 >= CHECKPOINT_UPDATES;
            }
        }
        resize(&mut prices, chunk_count);
        Self {
            input,
            is_checkpoint,
            averages,
            answered_averages: None,
            prices: Arc::new(prices),
            price_sums: (0..chunk_count).map(|_| AtomicU32::new(0)).collect(),
            steps_left: StepsLeft::new(chunk_count),
        }
    }
}

/// Resizes a list whose content will be overwritten. New memory is left untouched, so that its page faults are spread over
/// the slices of the update.
fn resize<T: Zeroable>(list: &mut Vec<T>, len: usize) {
    if list.capacity() < len {
        *list = bytemuck::zeroed_vec(len + len / 4);
    }
    list.resize_with(len, Zeroable::zeroed);
}

/// A list of the result, for writing.
pub(super) fn unshared<T>(list: &mut Arc<Vec<T>>) -> &mut [T] {
    Arc::get_mut(list).expect("a result is shared only when it is complete")
}

impl CpuFallback for CongestionUpdate {
    fn shape(&self) -> CallShape {
        CallShape { kind: KernelKind::Congestion, size: self.price_sums.len(), is_awaited: false }
    }

    fn has_to_catch_up(&self) -> bool {
        matches!(&self.input, CongestionInput::Averaged { previous, .. } if previous.logged_updates() > 0)
    }
}

impl Work for CongestionUpdate {
    type Output = CongestionOutput;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.steps_left.take_share(ticks_left);
        if share.is_empty() {
            return;
        }
        let first = share.start;
        let sums = &self.price_sums[share.clone()];
        let prices = &mut unshared(&mut self.prices)[share.clone()];
        match &self.input {
            CongestionInput::Classic { occupied, unit } => executor.for_each(prices, |offset, prices| {
                sums[offset].store(classic::update_chunk(&occupied[first + offset], *unit, prices), Relaxed);
            }),
            CongestionInput::Averaged { traffic, lanes, previous, sources, weights } => {
                executor.for_each_zip(&mut self.averages[share], prices, |offset, averages, prices| {
                    let chunk = first + offset;
                    averaged::average_chunk(
                        &traffic.get(chunk),
                        &previous.of_source(sources[chunk]),
                        *weights,
                        averages,
                    );
                    sums[offset].store(averaged::price_chunk(averages, &lanes[chunk], *weights, prices), Relaxed);
                });
            }
        }
    }

    fn finish(mut self, executor: &Executor) -> CongestionOutput {
        self.advance(executor, 1);
        CongestionOutput {
            averages: self.answered_averages.unwrap_or_else(|| self.averages.into()),
            prices: self.prices,
            price_sums: self.price_sums.into_iter().map(AtomicU32::into_inner).collect(),
        }
    }
}
