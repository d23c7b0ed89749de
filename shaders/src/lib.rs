//! Compute kernels for throng, each with a bit-identical CPU twin.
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
//! The default feature `gpu` brings in wgpu. Without it only the twins are built.

#[doc(hidden)]
pub mod congestion;
#[doc(hidden)]
pub mod distance;
#[doc(hidden)]
pub mod labels;
#[doc(hidden)]
pub mod prefetch;
#[doc(hidden)]
pub mod sort;

mod backend;
mod compute;
mod fault;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod ledger;
mod policy;
mod task;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use backend::{AdapterInfo, Backend, BackendError, Dispatches, ParseBackendError, Transfers};
#[doc(hidden)]
pub use compute::Compute;
pub use fault::{Fault, FaultKind};
#[cfg(feature = "gpu")]
#[doc(hidden)]
pub use gpu::SharedBuffer;
pub use ledger::{KernelKind, KernelTimes, Tally};
#[doc(hidden)]
pub use task::Task;
#[cfg(feature = "gpu")]
pub use wgpu;

/// Tiles along each side of a chunk.
#[doc(hidden)]
pub const CHUNK_SIDE: usize = 32;

/// Tiles in a chunk. The tile at `(x, y)` has the index `y * CHUNK_SIDE + x`.
#[doc(hidden)]
pub const CHUNK_TILES: usize = CHUNK_SIDE * CHUNK_SIDE;

/// Locks without regard to poison: the panic that caused it is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
