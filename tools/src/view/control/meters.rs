//! Running averages of how long things take.

use std::time::Duration;

use throng::Timings;

/// Each is in milliseconds.
#[derive(Debug, Default)]
pub struct TimeAverages {
    pub frame: RunningAverage,
    pub tick: RunningAverage,
    /// In the order of the tick's graph.
    pub jobs: Vec<(&'static str, RunningAverage)>,
}

impl TimeAverages {
    pub fn add_tick(&mut self, whole: Duration, timings: &Timings) {
        self.tick.add(whole);
        for (name, time) in timings {
            let known = self.jobs.iter().position(|&(known, _)| known == name);
            let index = known.unwrap_or_else(|| {
                self.jobs.push((name, RunningAverage::default()));
                self.jobs.len() - 1
            });
            self.jobs[index].1.add(time);
        }
    }
}

/// Mostly of the last few dozen samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunningAverage {
    pub ms: f32,
    samples: u8,
}

impl RunningAverage {
    pub fn add(&mut self, time: Duration) {
        self.samples = (self.samples + 1).min(16);
        self.ms += (time.as_secs_f32() * 1e3 - self.ms) / f32::from(self.samples);
    }
}
