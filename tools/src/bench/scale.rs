//! How large the inputs are, and how often each is timed.

use std::time::{Duration, Instant};

use crate::run::milliseconds;

/// At full scale, something short is timed again and again for at least this long.
const LEAST_TIME: Duration = Duration::from_millis(400);
const LEAST_RUNS: usize = 3;

/// How large the inputs are. A software GPU gets small ones, since its times mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputScale {
    Full,
    Small,
}

impl InputScale {
    pub fn city_side(self) -> u32 {
        if self == InputScale::Full { 1024 } else { 256 }
    }

    /// The crowd of the row `tick`.
    pub fn agents(self) -> u32 {
        if self == InputScale::Full { 100_000 } else { 5_000 }
    }
}

/// The median of what `run` reports, in milliseconds. A first run warms the caches, and does not count.
pub fn median_ms(scale: InputScale, mut run: impl FnMut() -> Duration) -> f64 {
    run();
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < LEAST_RUNS || (scale == InputScale::Full && began.elapsed() < LEAST_TIME) {
        times.push(run());
    }
    times.sort_unstable();
    milliseconds(times[times.len() / 2])
}
