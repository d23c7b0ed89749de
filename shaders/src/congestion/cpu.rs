//! A congestion update on the CPU. Chunks are independent, so they are the unit of threading and of slicing.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Zeroable;
use throng_jobs::{Executor, Work};
use throng_primitives::CHUNK_TILES;

use super::{Averages, CongestionInput, CongestionOutput, NO_SOURCE, PricePage, averaged, classic};
use crate::KernelKind;
use crate::cpu::{CpuFallback, StepsLeft};
use crate::shape::CallShape;

static ZERO_AVERAGES: Averages = [[0; CHUNK_TILES]; 5];

/// A resumable congestion update.
#[derive(Debug)]
pub struct CongestionUpdate {
    pub(super) input: CongestionInput,
    pub(super) averages: Arc<Vec<Averages>>,
    pub(super) prices: Arc<Vec<PricePage>>,
    /// Atomic only so that a parallel loop over the two lists above can write it too.
    pub(super) live: Vec<AtomicBool>,
    pub(super) steps_left: StepsLeft,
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
            CongestionInput::Averaged { lanes, previous, sources, .. } => {
                assert_eq!(lanes.len(), chunk_count, "each chunk of traffic needs its lanes");
                assert_eq!(sources.len(), chunk_count, "each chunk of traffic needs one source");
                let is_valid = |&source: &u32| source == NO_SOURCE || (source as usize) < previous.len();
                assert!(sources.iter().all(is_valid), "a source lies beyond the previous averages");
                resize(&mut averages, chunk_count);
            }
        }
        resize(&mut prices, chunk_count);
        live.resize(chunk_count, false);
        let live = live.into_iter().map(AtomicBool::new).collect();
        Self {
            input,
            averages: Arc::new(averages),
            prices: Arc::new(prices),
            live,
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

fn previous_averages(previous: &[Averages], source: u32) -> &Averages {
    if source == NO_SOURCE { &ZERO_AVERAGES } else { &previous[source as usize] }
}

/// A list of the result, for writing.
pub(super) fn unshared<T>(list: &mut Arc<Vec<T>>) -> &mut [T] {
    Arc::get_mut(list).expect("a result is shared only when it is complete")
}

impl CpuFallback for CongestionUpdate {
    fn shape(&self) -> CallShape {
        CallShape { kind: KernelKind::Congestion, size: self.live.len(), is_awaited: false }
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
        let live = &self.live[share.clone()];
        let prices = &mut unshared(&mut self.prices)[share.clone()];
        match &self.input {
            CongestionInput::Classic { occupied, unit } => executor.for_each(prices, |offset, prices| {
                live[offset].store(classic::update_chunk(&occupied[first + offset], *unit, prices), Relaxed);
            }),
            CongestionInput::Averaged { traffic, lanes, previous, sources, weights } => {
                executor.for_each_zip(&mut unshared(&mut self.averages)[share], prices, |offset, averages, prices| {
                    let previous = previous_averages(previous, sources[first + offset]);
                    let (traffic, lanes) = (&traffic[first + offset], &lanes[first + offset]);
                    let is_live = averaged::update_chunk(traffic, lanes, previous, *weights, averages, prices);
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
