//! Runs kernels through wgpu, so that no failure of the GPU can reach a result.
//!
//! A kernel records its whole call with a [`Recorder`]. That becomes one submission, a [`Flight`], whose results come
//! back through promises. wgpu can fail quietly (a rejected dispatch reads back as zeros) and loudly (it panics on
//! some calls to a lost device), so every use of it goes through [`Device::guard`]. A kernel is handed its answer
//! only when all of it has arrived and the device has never failed. Otherwise its twin, still untouched, does the work.

mod adapter;
mod device;
#[cfg(test)]
mod fault_tests;
mod flight;
mod injection;
#[cfg(test)]
mod layout_tests;
mod link;
mod recorder;
mod self_test;
mod shader;

use throng_jobs::Work;

#[cfg(doc)]
use device::Device;
pub(crate) use flight::Flight;
pub(crate) use link::Link;
pub(crate) use recorder::Recorder;
pub(crate) use shader::Shader;

use crate::Dispatches;

/// A CPU twin whose work the GPU can do instead.
pub trait Kernel: Work {
    /// Records the whole call. Reading nothing back leaves it to the twin.
    fn record(&self, recorder: &mut Recorder<'_>);

    /// Takes the bytes of each buffer that `record` read back, in order, after which the twin has nothing left to do.
    fn accept(&mut self, answer: &[&[u8]]);

    /// This kernel's count.
    fn count_in(dispatches: &mut Dispatches) -> &mut u64;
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
