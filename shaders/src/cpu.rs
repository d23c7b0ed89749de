//! What the kernels' CPU fallbacks have in common.

use std::ops::Range;

use throng_jobs::Work;

use crate::shape::CallShape;

/// A kernel's call on the CPU: the fastest algorithm there for its result, done in slices.
pub trait CpuFallback: Work {
    /// What kind of call it is.
    fn shape(&self) -> CallShape;

    /// Whether the CPU must first work out inputs that are only on a GPU. Its time is then no guide to later calls.
    fn has_to_catch_up(&self) -> bool {
        false
    }
}

/// Shares out a number of equal steps among the ticks until a call is due.
#[derive(Debug)]
pub(crate) struct StepsLeft {
    remaining: Range<usize>,
}

impl StepsLeft {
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
