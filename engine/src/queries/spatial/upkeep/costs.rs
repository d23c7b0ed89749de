//! What each kind of upkeep costs for an entity, as measured.

use std::time::{Duration, Instant};

/// Fewer entities than this tell more about the clock than about the work.
const MIN_SAMPLE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) enum UpkeepOperation {
    Move,
    Repair,
    Resort,
}

#[derive(Debug)]
pub(super) struct MeasuredCosts {
    /// For one entity, by operation.
    nanos: [f64; 3],
    is_measured: bool,
}

/// Times an operation, unless costs are assumed.
pub(super) struct UpkeepTimer(Option<Instant>);

impl MeasuredCosts {
    pub fn new(assumed: Duration) -> MeasuredCosts {
        let has_clock = cfg!(not(all(target_family = "wasm", target_os = "unknown")));
        match assumed.as_nanos() as f64 {
            0.0 => MeasuredCosts { nanos: [60.0, 30.0, 20.0], is_measured: has_clock },
            nanos => MeasuredCosts { nanos: [nanos, nanos, nanos / 2.0], is_measured: false },
        }
    }

    pub fn estimate(&self, operation: UpkeepOperation, count: usize) -> Duration {
        Duration::from_nanos((self.nanos[operation as usize] * count as f64) as u64)
    }

    pub fn start(&self) -> UpkeepTimer {
        UpkeepTimer(self.is_measured.then(Instant::now))
    }

    /// Learns from an operation, and returns what it took.
    pub fn stop(&mut self, timer: UpkeepTimer, operation: UpkeepOperation, count: usize) -> Duration {
        let Some(time) = timer.elapsed() else { return self.estimate(operation, count) };
        if count >= MIN_SAMPLE {
            // One sample can at most double the estimate. An interrupted thread would otherwise make the operation
            // look too dear ever to be run, and so measured, again.
            let nanos = &mut self.nanos[operation as usize];
            *nanos += ((time.as_nanos() as f64 / count as f64).clamp(1.0, 2.0 * *nanos) - *nanos) / 4.0;
        }
        time
    }
}

impl UpkeepTimer {
    pub fn elapsed(&self) -> Option<Duration> {
        self.0.map(|start| start.elapsed())
    }
}
