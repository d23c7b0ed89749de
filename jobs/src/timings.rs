//! How long each job took.

use std::iter::Copied;
use std::slice;
use std::time::{Duration, Instant};

/// The name and wall time of each job of the last [`Graph::run`](crate::Graph::run), in the order declared.
///
/// Jobs overlap, so the times may add up to more than the run took. On WebAssembly with no operating system
/// there is no clock, and every time is zero.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    jobs: Vec<(&'static str, Duration)>,
}

impl Timings {
    /// No jobs yet.
    pub const fn new() -> Self {
        Self { jobs: Vec::new() }
    }

    /// Each job's name and wall time.
    pub fn iter(&self) -> Copied<slice::Iter<'_, (&'static str, Duration)>> {
        self.jobs.iter().copied()
    }

    pub(crate) fn replace(&mut self, jobs: impl Iterator<Item = (&'static str, Duration)>) {
        self.jobs.clear();
        self.jobs.extend(jobs);
    }
}

impl<'a> IntoIterator for &'a Timings {
    type Item = (&'static str, Duration);
    type IntoIter = Copied<slice::Iter<'a, Self::Item>>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Runs `work`, and also returns how long it took: zero where there is no clock.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let has_clock = cfg!(not(all(target_family = "wasm", target_os = "unknown")));
    let start = has_clock.then(Instant::now);
    (work(), start.map_or(Duration::ZERO, |start| start.elapsed()))
}
