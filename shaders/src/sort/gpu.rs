//! Sorting on the GPU: a radix sort of indices, lowest digit first, with three dispatches a pass.
//!
//! No workgroup waits for another, since WebGPU does not promise that the other runs.

use std::mem;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::{RadixSort, digits};
use crate::gpu::{AnswerStatus, CommandRecorder, Kernel, Shader, SubmittedPass, words};

const DIGIT_BITS: u32 = 8;
/// The keys of one workgroup.
pub(crate) const BLOCK_KEYS: usize = 4096;

/// One for each value of a digit.
pub(crate) type Counts = [u32; 1 << DIGIT_BITS];

/// As in `common.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SortPass {
    pub key_count: u32,
    pub block_count: u32,
    pub shift: u32,
    pub mask: u32,
    pub is_first: u32,
}

impl Kernel for RadixSort {
    type Held = ();

    fn record(&self, recorder: &mut CommandRecorder<'_>) -> Option<(Arc<SubmittedPass>, ())> {
        let (key_count, block_count) = (self.keys.len(), self.keys.len().div_ceil(BLOCK_KEYS));
        // Any key may go anywhere, so a sort cannot be split. One too large for a binding is left to the CPU fallback.
        if !(1..=recorder.max_workgroups::<[u32; BLOCK_KEYS]>()).contains(&block_count) {
            return None;
        }
        let keys = recorder.upload(&self.keys);
        let (mut order, mut scattered) = (recorder.scratch::<u32>(key_count), recorder.scratch::<u32>(key_count));
        let (counts, totals) = (recorder.scratch::<Counts>(block_count), recorder.zeroed::<Counts>(1));
        for (index, digit) in digits::plan(digits::varying_bits(&self.keys), DIGIT_BITS).into_iter().enumerate() {
            let uniform = recorder.upload(&[SortPass {
                key_count: key_count as u32,
                block_count: block_count as u32,
                shift: digit.shift,
                mask: digit.mask,
                is_first: (index == 0).into(),
            }]);
            recorder.dispatch(Shader::SortCount, &[&uniform, &keys, &order, &counts], block_count);
            recorder.dispatch(Shader::SortScan, &[&uniform, &counts, &totals], digit.value_count());
            recorder.dispatch(
                Shader::SortScatter,
                &[&uniform, &keys, &order, &counts, &totals, &scattered],
                block_count,
            );
            mem::swap(&mut order, &mut scattered);
        }
        Some((recorder.seal(key_count, &[&order]), ()))
    }

    fn accept(&mut self, (): &(), answer: &[&[u8]]) -> AnswerStatus {
        self.words = words(answer[0]).collect();
        self.steps_left.complete();
        AnswerStatus::Done
    }
}
