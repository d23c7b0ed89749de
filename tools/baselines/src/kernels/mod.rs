//! An input for each kernel, on which it is timed against its plain serial version, the kernel's `reference`.

mod congestion;
mod distance;
mod labels;
mod sort;

use std::hash::{BuildHasher, Hash};
use std::hint::black_box;
use std::time::Duration;

pub use congestion::CongestionWorkload;
pub use distance::{DistanceWorkload, PRICING_TICKS, WASTE_LIMITS};
pub use labels::LabelsWorkload;
pub use sort::SortWorkload;
use throng_jobs::{Executor, timed};
use throng_shaders::Compute;

/// A call of a kernel that can be made again and again.
pub trait Workload {
    /// What the input is, in a few words.
    fn input(&self) -> String;

    /// How the plain version works, in a few words.
    fn plain_method(&self) -> &'static str;

    /// The size of the input and the output. No method can move less.
    fn bytes_moved(&self) -> usize;

    /// Times the kernel, from the call to the result in memory.
    fn time(&mut self, compute: &Compute, executor: &Executor) -> Duration;

    /// Times the plain version.
    fn time_plain(&mut self) -> Duration;

    /// A hash of all of the kernel's result.
    fn hash(&self, compute: &Compute, executor: &Executor) -> u64;

    /// Whether the kernel and the plain version have the same result.
    fn agrees_with_plain(&self, compute: &Compute, executor: &Executor) -> bool;
}

fn time<T>(work: impl FnOnce() -> T) -> Duration {
    timed(|| black_box(work())).1
}

fn hash(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}
