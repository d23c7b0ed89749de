//! Runs kernels through wgpu, so that no failure of the GPU can reach a result.
//!
//! A kernel describes its call to a [`Recorder`], which adds it to its [`Context`]'s next submission. The call is then
//! a [`Flight`], and its answer comes back by a [`Trip`]. wgpu can fail quietly (a rejected dispatch reads back as
//! zeros) and loudly (it panics on some calls to a lost device), so every use of it goes through [`Context::guard`]. A
//! kernel is handed its answer only when all of it has arrived with its [`receipt`], and the context has never failed.
//! Otherwise its twin, still untouched, does the work: nothing is ever on the GPU alone.

pub(crate) mod adapter;
mod context;
mod device;
mod flight;
mod handles;
mod pause;
mod pool;
pub(crate) mod receipt;
mod recorder;
mod residents;
mod shader;
mod stopwatch;
mod trip;
mod workshop;

use std::fmt::Debug;
use std::sync::Arc;

pub(crate) use context::{Context, Reports};
pub(crate) use device::Device;
pub(crate) use flight::Flight;
pub(crate) use handles::{Calls, Handles};
pub use pause::SubmissionPause;
pub(crate) use pool::Block;
pub(crate) use recorder::Recorder;
pub(crate) use residents::Identity;
pub use residents::SharedBuffer;
pub(crate) use shader::Shader;
pub(crate) use trip::Trip;

use crate::twin::Twin;

/// A CPU twin whose work the GPU can do instead.
pub trait Kernel: Twin {
    /// What a call keeps on the GPU until it is answered.
    type Held: Debug + Send + Sync;

    /// Records the call. None leaves it to the twin.
    fn record(&self, recorder: &mut Recorder<'_>) -> Option<(Arc<Trip>, Self::Held)>;

    /// Takes the bytes of each block that the trip read back, in order. Unless it is done, nothing changes.
    fn accept(&mut self, held: &Self::Held, answer: &[&[u8]]) -> Verdict;

    /// Records more work for a call that is unfinished. None leaves it to the twin.
    fn resume(_: &mut Self::Held, _: &mut Recorder<'_>) -> Option<Arc<Trip>> {
        None
    }

    /// Leaves on the GPU those results of a call that later ones will read.
    fn keep(&self, _: Self::Held, _: &mut Recorder<'_>) {}
}

/// What an answer was worth.
#[derive(Debug)]
pub enum Verdict {
    /// The twin has nothing left to do.
    Done,
    /// The GPU needs more time.
    Unfinished,
    /// The GPU cannot give this result.
    Beyond,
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
