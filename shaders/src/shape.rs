//! What a call asks for: which kernel, and how much of it.

use std::fmt;

/// The kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KernelKind {
    /// Prices from traffic. Its size is in chunks.
    Congestion,
    /// Regions within chunks. Its size is in chunks.
    Labels,
    /// The stable sort. Its size is in keys.
    Sort,
    /// Flow fields. Its size is in chunks.
    Distance,
}

impl KernelKind {
    /// Every kind.
    pub const ALL: &[KernelKind] = &[Self::Congestion, Self::Labels, Self::Sort, Self::Distance];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Congestion => "congestion",
            Self::Labels => "labels",
            Self::Sort => "sort",
            Self::Distance => "distance",
        }
    }
}

impl fmt::Display for KernelKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// What the choice between CPU and GPU knows of a call.
#[derive(Clone, Copy, Debug)]
pub struct CallShape {
    pub(crate) kind: KernelKind,
    pub(crate) size: usize,
    /// The result is wanted in the tick of the call, so the GPU's latency is not hidden.
    pub(crate) is_awaited: bool,
}
