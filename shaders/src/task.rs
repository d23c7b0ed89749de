//! A kernel call in progress.

use std::ops::Range;

use throng_jobs::{Executor, Work};

use crate::gpu::{Flight, Kernel};

/// A kernel call in progress, driven as [`Work`].
///
/// On the CPU, each `advance` does an even share of what is left. On the GPU the work is already submitted: `advance`
/// only looks for a fault, and nothing waits before `finish`. The task keeps its inputs, so that the twin can take
/// over at any point. Dropping it abandons the call.
#[derive(Debug)]
#[must_use = "a task gives its result through `Work::finish`"]
pub struct Task<K> {
    kernel: K,
    flight: Option<Flight>,
}

impl<K> Task<K> {
    pub(crate) fn new(kernel: K, flight: Option<Flight>) -> Self {
        Self { kernel, flight }
    }
}

impl<K: Kernel> Work for Task<K> {
    type Output = K::Output;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        self.flight.take_if(|flight| flight.has_failed());
        if self.flight.is_none() {
            self.kernel.advance(executor, ticks_left);
        }
    }

    fn finish(mut self, executor: &Executor) -> K::Output {
        if let Some(flight) = self.flight {
            flight.land(&mut self.kernel);
        }
        self.kernel.finish(executor)
    }
}

/// How far a twin has come through its equal steps.
#[derive(Debug)]
pub(crate) struct Progress {
    remaining: Range<usize>,
}

impl Progress {
    pub fn new(step_count: usize) -> Self {
        Self { remaining: 0..step_count }
    }

    /// Takes this tick's share of the steps.
    pub fn take_share(&mut self, ticks_left: u32) -> Range<usize> {
        let start = self.remaining.start;
        self.remaining.start += self.remaining.len().div_ceil(ticks_left.max(1) as usize);
        start..self.remaining.start
    }

    /// Drops the steps that are left, because the GPU has done them.
    #[cfg(feature = "gpu")]
    pub fn complete(&mut self) {
        self.remaining.start = self.remaining.end;
    }
}
