//! The wall time of a run's ticks and of their jobs.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde::Serialize;
use throng::scenario::{Runner, ScenarioError};

#[derive(Debug)]
pub struct TickTimes {
    setup: Duration,
    /// How many ticks took each number of microseconds. It stays small however long the run is.
    ticks: BTreeMap<u64, u64>,
    tick_count: u64,
    total: Duration,
    longest: Duration,
    /// In the order of the tick's graph.
    jobs: Vec<(&'static str, Duration)>,
}

/// The spread of tick times, in milliseconds. All are zero if no tick ran.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TickMs {
    pub mean: f64,
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

impl TickTimes {
    pub fn new(setup: Duration) -> TickTimes {
        let zero = Duration::ZERO;
        TickTimes { setup, ticks: BTreeMap::new(), tick_count: 0, total: zero, longest: zero, jobs: Vec::new() }
    }

    /// Runs one tick and times it, with the scenario's events and the handling of arrivals.
    pub fn step(&mut self, runner: &mut Runner) -> Result<(), ScenarioError> {
        let began = Instant::now();
        runner.step()?;
        self.add_tick(began.elapsed());
        for (name, time) in runner.simulation().timings() {
            match self.jobs.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += time,
                None => self.jobs.push((name, time)),
            }
        }
        Ok(())
    }

    pub fn setup_ms(&self) -> f64 {
        milliseconds(self.setup)
    }

    pub fn tick_ms(&self) -> TickMs {
        let (p50, p99) = (self.percentile(50), self.percentile(99));
        TickMs { mean: self.mean_ms(self.total), p50, p99, max: milliseconds(self.longest) }
    }

    /// The mean time that each job took in a tick.
    pub fn job_ms(&self) -> Vec<(&'static str, f64)> {
        self.jobs.iter().map(|&(name, total)| (name, self.mean_ms(total))).collect()
    }

    fn add_tick(&mut self, time: Duration) {
        *self.ticks.entry(time.as_micros() as u64).or_default() += 1;
        self.tick_count += 1;
        self.total += time;
        self.longest = self.longest.max(time);
    }

    fn mean_ms(&self, total: Duration) -> f64 {
        milliseconds(total.div_f64(self.tick_count.max(1) as f64))
    }

    /// By nearest rank.
    fn percentile(&self, percent: u64) -> f64 {
        let rank = (self.tick_count * percent).div_ceil(100);
        let mut seen = 0;
        let reached = self.ticks.iter().find(|&(_, count)| {
            seen += count;
            seen >= rank
        });
        reached.map_or(0.0, |(&micros, _)| milliseconds(Duration::from_micros(micros)))
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let mut times = TickTimes::new(Duration::ZERO);
        assert_eq!(times.tick_ms(), TickMs { mean: 0.0, p50: 0.0, p99: 0.0, max: 0.0 });
        (1..=100).chain(1..=100).for_each(|ms| times.add_tick(Duration::from_millis(ms)));
        assert_eq!(times.tick_ms(), TickMs { mean: 50.5, p50: 50.0, p99: 99.0, max: 100.0 });
    }
}
