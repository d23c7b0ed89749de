//! What the kernels' CPU twins have in common.

use std::ops::Range;

use throng_jobs::Work;

use crate::load::Load;

/// A kernel's call on the CPU.
pub trait Twin: Work {
    /// What kind of call it is.
    fn load(&self) -> Load;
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
