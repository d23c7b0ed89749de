//! What each kind of upkeep costs for an entity, as measured.

use std::time::{Duration, Instant};

/// Fewer entities than this tell more about the clock than about the work.
const MIN_SAMPLE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) enum Chore {
    Move,
    Repair,
    Resort,
}

#[derive(Debug)]
pub(super) struct Costs {
    /// By chore.
    nanos: [f64; 3],
    is_measured: bool,
}

/// A chore under way.
pub(super) struct Stopwatch(Option<Instant>);

impl Costs {
    pub fn new(assumed: Duration) -> Costs {
        let has_clock = cfg!(not(all(target_family = "wasm", target_os = "unknown")));
        match assumed.as_nanos() as f64 {
            0.0 => Costs { nanos: [60.0, 30.0, 20.0], is_measured: has_clock },
            nanos => Costs { nanos: [nanos, nanos, nanos / 2.0], is_measured: false },
        }
    }

    pub fn estimate(&self, chore: Chore, count: usize) -> Duration {
        Duration::from_nanos((self.nanos[chore as usize] * count as f64) as u64)
    }

    pub fn start(&self) -> Stopwatch {
        Stopwatch(self.is_measured.then(Instant::now))
    }

    /// Learns from a chore, and returns what it took.
    pub fn stop(&mut self, stopwatch: Stopwatch, chore: Chore, count: usize) -> Duration {
        let Some(time) = stopwatch.elapsed() else { return self.estimate(chore, count) };
        if count >= MIN_SAMPLE {
            // A thread that was interrupted must not price a chore out for good.
            let nanos = &mut self.nanos[chore as usize];
            *nanos += ((time.as_nanos() as f64 / count as f64).clamp(1.0, 2.0 * *nanos) - *nanos) / 4.0;
        }
        time
    }
}

impl Stopwatch {
    pub fn elapsed(&self) -> Option<Duration> {
        self.0.map(|start| start.elapsed())
    }
}
