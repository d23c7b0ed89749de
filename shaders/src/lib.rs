//! Compute kernels for throng, each with a bit-identical CPU fallback.
//!
//! Games depend on `throng`, which re-exports all that these pages show. The rest is hidden, and may change in any
//! release.
//!
//! A `Compute` runs four kernels: `congestion`, `distance`, `labels` and `sort`. Each uses integers only and
//! defines one result, so the [`Backend`] can change, or the GPU can die, at any moment without a trace in the output.
//!
//! ```
//! use throng_jobs::{Executor, Work};
//! use throng_shaders::{Backend, Compute};
//!
//! let compute = Compute::new(Backend::Cpu)?;
//! let task = compute.sort(vec![30, 10, 20, 10]);
//! assert_eq!(task.finish(&Executor::serial()).order, [1, 3, 2, 0]);
//! # Ok::<(), throng_shaders::BackendError>(())
//! ```
//!
//! The default feature `gpu` brings in wgpu. Without it only the CPU fallbacks are built.
//!
//! # Limits
//!
//! The kernels need no optional feature, and no more than wgpu's default limits: 256 lanes and 14 KiB of memory a
//! workgroup, 256 workgroups a dispatch, and eight storage buffers of 32 KiB. Labelling and congestion split an input that
//! exceeds a binding (128 MiB) or a dispatch (65,535 workgroups), and so does a batch of fields. These run on the CPU:
//!
//! | Call | Beyond | With the default limits |
//! |---|---|---|
//! | A sort | The keys that a binding holds | 33 million. The most in any sort is 2³¹. |
//! | A congestion update | The averages that a buffer holds | 26,214 chunks on a lent device. The library's own has the adapter's largest buffer. |
//! | A flow field | The distances, prices or resident terrain that a binding holds | 32,768 chunks, or 43,690 resident |
//! | A flow field | 65,536 links into one chunk | |

// The modules stand in layers. A test sees to it that none uses a later layer, and that there is no cycle.

// Plain values.
mod backend;
mod fault;
mod shape;

// What calls have cost, and the side that the next should take.
mod auto;
mod call_log;

// How a call runs, whatever its kernel.
mod cpu;
#[cfg_attr(not(feature = "gpu"), path = "gpu/absent.rs")]
mod gpu;
mod task;

// The kernels. Each folder holds:
//
//   call.rs         the input and the output
//   cpu.rs, gpu     how a call runs on each side
//   X.wgsl, X.rs    a shader, and the same step on the CPU
//   reference.rs    the plain version, which tests compare both sides with and benchmarks time them against
#[doc(hidden)]
pub mod congestion;
#[doc(hidden)]
pub mod distance;
#[doc(hidden)]
pub mod labels;
#[doc(hidden)]
pub mod sort;

// The entry point, and its connection to a device that has passed a test of every kernel.
mod compute;
#[cfg_attr(not(feature = "gpu"), path = "connector/absent.rs")]
mod connector;

#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use backend::{AdapterInfo, Backend, BackendError, Dispatches, ParseBackendError, Transfers};
pub use call_log::{KernelTimes, Tally};
#[doc(hidden)]
pub use compute::Compute;
pub use fault::{Fault, FaultKind};
#[cfg(feature = "gpu")]
#[doc(hidden)]
pub use gpu::SharedBuffer;
#[cfg(feature = "gpu")]
pub use gpu::SubmissionPause;
pub use shape::KernelKind;
#[doc(hidden)]
pub use task::KernelTask;
#[cfg(feature = "gpu")]
pub use wgpu;

/// Locks without regard to poison: the panic that caused it is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
