//! A labelling on the CPU. Chunks are independent, so they are the unit of threading and of slicing.

use throng_jobs::{Executor, Work};

use super::label::label;
use super::{Joins, Labels};
use crate::KernelKind;
use crate::cpu::{CpuFallback, StepsLeft};
use crate::shape::CallShape;

/// A labelling of many chunks.
#[derive(Debug)]
pub(crate) struct Labelling<'a> {
    pub(super) chunks: &'a [Joins],
    pub(super) labels: Vec<Labels>,
    pub(super) steps_left: StepsLeft,
}

impl<'a> Labelling<'a> {
    pub fn new(chunks: &'a [Joins]) -> Self {
        Self { chunks, labels: bytemuck::zeroed_vec(chunks.len()), steps_left: StepsLeft::new(chunks.len()) }
    }
}

impl CpuFallback for Labelling<'_> {
    fn shape(&self) -> CallShape {
        CallShape { kind: KernelKind::Labels, size: self.chunks.len(), is_awaited: true }
    }
}

impl Work for Labelling<'_> {
    type Output = Vec<Labels>;

    fn advance(&mut self, executor: &Executor, ticks_left: u32) {
        let share = self.steps_left.take_share(ticks_left);
        let chunks = &self.chunks[share.clone()];
        executor.for_each(&mut self.labels[share], |index, labels| label(&chunks[index], labels));
    }

    fn finish(mut self, executor: &Executor) -> Vec<Labels> {
        self.advance(executor, 1);
        self.labels
    }
}
