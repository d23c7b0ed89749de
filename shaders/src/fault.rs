//! The ways in which a GPU can fail.

/// A failure of the GPU. The CPU fallback does the work instead, so it costs time and nothing else.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// There is no GPU, or none that [`Backend::Auto`](crate::Backend::Auto) takes: it passes over a software one, and
    /// over all in a build with `panic = "abort"`.
    #[error("no suitable GPU was found")]
    NoAdapter,
    /// One of the device's limits is below what the kernels need.
    #[error("the GPU's `{name}` is {allowed}, and the kernels need {needed}")]
    #[non_exhaustive]
    SmallLimits {
        /// The field of wgpu's `Limits`.
        name: &'static str,
        /// The least that will do.
        needed: u64,
        /// What the device has.
        allowed: u64,
    },
    /// In the self-test, the kernel named did not give its CPU fallback's answer.
    #[error("the GPU failed its self-test: the `{0}` kernel gave a wrong answer")]
    WrongAnswer(&'static str),
    /// wgpu refused a command, for the reason given.
    #[error("the GPU rejected a command: {0}")]
    Validation(String),
    /// A buffer did not fit.
    #[error("the GPU ran out of memory")]
    OutOfMemory,
    /// The device was reset, removed or destroyed.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// A result did not come in time.
    ///
    /// That is within 5 seconds of being due, or 120 on a software adapter. The library's own device is then leaked, since closing
    /// it could hang.
    #[error("the GPU did not answer in time")]
    Timeout,
    /// Anything else that went wrong in wgpu or the driver.
    #[error("the GPU driver failed: {0}")]
    Driver(String),
    /// The driver reported work as done that it had not run to the end, as Metal does when it aborts a command buffer.
    #[error("the GPU aborted some of its work")]
    Aborted,
}

impl Fault {
    /// The fault without its details.
    pub fn kind(&self) -> FaultKind {
        match self {
            Self::NoAdapter => FaultKind::NoAdapter,
            Self::SmallLimits { .. } => FaultKind::SmallLimits,
            Self::WrongAnswer(_) => FaultKind::WrongAnswer,
            Self::Validation(_) => FaultKind::Validation,
            Self::OutOfMemory => FaultKind::OutOfMemory,
            Self::DeviceLost => FaultKind::DeviceLost,
            Self::Timeout => FaultKind::Timeout,
            Self::Driver(_) => FaultKind::Driver,
            Self::Aborted => FaultKind::Aborted,
        }
    }
}

/// The kinds of [`Fault`], and what injecting each does. A device that is lent, or that another simulation shares, is
/// never harmed: where the real failure would harm it, it is only reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// Looks for an adapter again, with every driver turned off.
    NoAdapter,
    /// Opens a device again, with too small workgroups.
    SmallLimits,
    /// Runs the self-test again, on a shader with a mistake in it.
    WrongAnswer,
    /// Submits a dispatch whose buffers are too small.
    Validation,
    /// Asks for a texture of 256 GiB.
    OutOfMemory,
    /// Destroys the device.
    DeviceLost,
    /// Gives up on all answers. The device is not really hung.
    Timeout,
    /// Reports a failure of the driver. The driver does not really fail.
    Driver,
    /// Makes a submission without its commands.
    Aborted,
}

impl FaultKind {
    /// Every kind.
    pub const ALL: &[FaultKind] = &[
        Self::NoAdapter,
        Self::SmallLimits,
        Self::WrongAnswer,
        Self::Validation,
        Self::OutOfMemory,
        Self::DeviceLost,
        Self::Timeout,
        Self::Driver,
        Self::Aborted,
    ];
}
