//! Runs kernels through wgpu, so that no failure of the GPU can reach a result. This only speeds things up.
//!
//! ```text
//! Kernel::record --> CommandRecorder --> GpuContext::submit, once a tick --> the GPU
//!                                                                               |
//! Kernel::accept <-- PendingCall <-- SubmittedPass <-- its read-back and receipt
//! ```
//!
//! wgpu can fail quietly (a rejected dispatch reads back as zeros) and loudly (it panics on some calls to a lost
//! device), so every use of it goes through [`GpuContext::guard`]. A kernel is handed its answer only when all of it
//! has been read back with its [`receipt`], and the context has never failed. Otherwise its CPU fallback, which still
//! has the inputs, does the work: nothing is ever on the GPU alone.

pub(crate) mod adapter;
mod context;
mod device;
mod handles;
mod kernel;
mod pause;
mod pending_call;
mod pool;
pub(crate) mod receipt;
mod recorder;
mod reports;
mod residents;
mod shader;
mod submitted_pass;
mod timer;

pub(crate) use context::GpuContext;
pub(crate) use device::KernelDevice;
pub(crate) use handles::{DeviceHandles, WgpuCalls};
pub use kernel::Kernel;
pub(crate) use kernel::{AnswerStatus, join_parts, words};
pub use pause::SubmissionPause;
pub(crate) use pending_call::PendingCall;
pub(crate) use pool::BufferRange;
pub(crate) use recorder::CommandRecorder;
pub(crate) use reports::GpuReports;
pub(crate) use residents::ArcIdentity;
pub use residents::SharedBuffer;
pub(crate) use shader::Shader;
pub(crate) use submitted_pass::SubmittedPass;
