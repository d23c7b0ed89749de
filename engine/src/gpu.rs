//! What the GPU does for a simulation, and how it fails. None of it bears on a result.
//!
//! A game needs only a [`Backend`](crate::Backend) to use one. Without the feature `gpu`, all kernels run on the CPU.
//!
//! ```
//! use throng::gpu::{Fault, KernelKind};
//!
//! let mut sim = throng::Simulation::builder(64, 64).build()?;
//! sim.step();
//! match sim.take_gpu_fault() {
//!     None | Some(Fault::NoAdapter) => {}
//!     Some(fault) => eprintln!("the crowd goes on without the GPU: {fault}"),
//! }
//! println!("{:?}", sim.kernel_times(KernelKind::Distance).cpu.mean());
//! # Ok::<(), throng::Error>(())
//! ```

#[cfg(feature = "gpu")]
pub use throng_shaders::SubmissionPause;
pub use throng_shaders::{
    AdapterInfo, BackendError, Dispatches, Fault, FaultKind, KernelKind, KernelTimes, ParseBackendError, Tally,
    Transfers,
};

#[cfg(feature = "gpu")]
pub use crate::simulation::GpuPrices;
