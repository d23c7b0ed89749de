//! What a kernel implements to run on the GPU.

use std::fmt::Debug;
use std::sync::Arc;

use super::{CommandRecorder, SubmittedPass};
use crate::cpu::CpuFallback;

/// A call that the GPU can do in place of its CPU fallback.
pub trait Kernel: CpuFallback {
    /// What a call keeps on the GPU until it is answered.
    type Held: Debug + Send + Sync;

    /// Records the call. None leaves it to the CPU fallback.
    fn record(&self, recorder: &mut CommandRecorder<'_>) -> Option<(Arc<SubmittedPass>, Self::Held)>;

    /// Takes the bytes of each range that the pass read back, in order. Unless it returns [`AnswerStatus::Done`], it
    /// must leave `self` as it was, so that the CPU can still take over.
    fn accept(&mut self, held: &Self::Held, answer: &[&[u8]]) -> AnswerStatus;

    /// Records more work for a call that is unfinished. None leaves it to the CPU fallback.
    fn resume(_: &mut Self::Held, _: &mut CommandRecorder<'_>) -> Option<Arc<SubmittedPass>> {
        None
    }

    /// Leaves on the GPU those results of a call that later ones will read.
    fn keep(&self, _: Self::Held, _: &mut CommandRecorder<'_>) {}
}

/// Whether an answer from the GPU is the result.
#[derive(Debug)]
pub enum AnswerStatus {
    /// It is, and the CPU has nothing left to do.
    Done,
    /// The GPU needs another pass.
    Unfinished,
    /// The GPU cannot give this result.
    Unsupported,
}

/// Copies the parts of a split result end to end, to fill `target`.
pub(crate) fn join_parts<'a, T: bytemuck::Pod>(parts: impl IntoIterator<Item = &'a &'a [u8]>, target: &mut [T]) {
    let mut rest: &mut [u8] = bytemuck::cast_slice_mut(target);
    for part in parts {
        rest.split_off_mut(..part.len()).expect("the answer is longer than the result").copy_from_slice(part);
    }
    assert!(rest.is_empty(), "the answer is shorter than the result");
}

/// The 32-bit words in some bytes of an answer.
pub(crate) fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word))
}
