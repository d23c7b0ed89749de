//! The choice of where kernels run, and the reports on how that went.

use std::fmt;
use std::str::FromStr;

use crate::Fault;

/// Where kernels run. Results are the same on all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// For each call, a hardware GPU or the CPU, whichever has been faster at that kernel and size. Software drivers
    /// are slower than the CPU fallbacks and passed over. No driver is loaded until a call is large enough to gain from
    /// one, and then on another thread. In a build with `panic = "abort"` it is always the CPU.
    #[default]
    Auto,
    /// The CPU fallbacks. No graphics driver is loaded.
    Cpu,
    /// The best GPU, even a software one, for every call that it can take.
    Gpu,
}

impl Backend {
    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Backend {
    type Err = ParseBackendError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::Auto, Self::Cpu, Self::Gpu]
            .into_iter()
            .find(|backend| backend.name().eq_ignore_ascii_case(text))
            .ok_or_else(|| ParseBackendError(text.to_owned()))
    }
}

/// The text names no [`Backend`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown backend `{0}`: expected `auto`, `cpu` or `gpu`")]
pub struct ParseBackendError(String);

/// Why [`Backend::Gpu`] cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BackendError {
    /// The `gpu` feature is off.
    #[error("this build has no GPU support: enable the `gpu` feature")]
    NotBuilt,
    /// No driver offers an adapter.
    #[error("no GPU adapter was found")]
    NoAdapter,
    /// There is an adapter, but it gave no device, is too small for the kernels, or failed their self-test.
    #[error("the GPU cannot be used: {0}")]
    Unusable(Fault),
}

/// The GPU in use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// The name that its driver gives it.
    pub name: String,
    /// Whether it is emulated on the CPU. Such an adapter proves results, never speed.
    pub is_software: bool,
}

/// How many calls of each kernel the GPU has answered. Empty inputs and calls that fell back do not count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatches {
    /// Congestion updates.
    pub congestion: u64,
    /// Labellings.
    pub labels: u64,
    /// Sorts.
    pub sort: u64,
    /// Flow fields.
    pub distance: u64,
}

#[cfg(feature = "gpu")]
impl Dispatches {
    pub(crate) fn of(&mut self, kind: crate::KernelKind) -> &mut u64 {
        use crate::KernelKind::{Congestion, Distance, Labels, Sort};
        match kind {
            Congestion => &mut self.congestion,
            Labels => &mut self.labels,
            Sort => &mut self.sort,
            Distance => &mut self.distance,
        }
    }
}

/// What has passed to and from GPUs. Self-tests do not count, nor the few bytes that prove each answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfers {
    /// Submissions to the queue.
    pub submissions: u64,
    /// How often an answer was wanted before it was known to be back.
    pub stalls: u64,
    /// The calls after the first tick whose answer was wanted in the tick that sent them.
    pub same_tick_waits: u64,
    /// Buffers made for the pool.
    pub buffers_created: u64,
    /// All that was uploaded.
    pub uploaded_bytes: u64,
    /// The part of that which then stays on the GPU: terrain, prices and averages.
    pub resident_bytes: u64,
    /// All that was read back.
    pub read_bytes: u64,
}
