//! Criterion's groups, with a record of the medians from which the ratios are printed.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode};
use throng::Executor;
use throng_jobs::rayon::{ThreadPool, ThreadPoolBuilder};

const SAMPLES: usize = 10;

struct RaceEntry {
    name: String,
    is_ours: bool,
    time: Duration,
}

pub struct Races {
    criterion: Criterion,
    results: Vec<(String, Vec<RaceEntry>)>,
    /// Two threads, for throng and for the peers that can use them.
    pub pool: Arc<ThreadPool>,
}

pub struct Race<'a> {
    group: BenchmarkGroup<'a, WallTime>,
    entries: &'a mut Vec<RaceEntry>,
}

impl Races {
    pub fn new() -> Races {
        let criterion = Criterion::default().sample_size(SAMPLES).nresamples(10_000);
        let criterion = criterion.warm_up_time(Duration::from_millis(150)).measurement_time(Duration::from_millis(500));
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap());
        Races { criterion: criterion.configure_from_args(), results: Vec::new(), pool }
    }

    /// One thread and two, each with the name of its row.
    pub fn executors(&self) -> [(&'static str, Executor); 2] {
        [("throng, 1 thread", Executor::serial()), ("throng, 2 threads", Executor::pool(self.pool.clone()))]
    }

    pub fn start(&mut self, name: String) -> Race<'_> {
        let mut group = self.criterion.benchmark_group(&name);
        group.sampling_mode(SamplingMode::Flat);
        self.results.push((name, Vec::new()));
        Race { group, entries: &mut self.results.last_mut().unwrap().1 }
    }

    pub fn finish(self) {
        self.criterion.final_summary();
        for (name, entries) in self.results.iter().filter(|(_, entries)| !entries.is_empty()) {
            println!("\n{name}");
            let best = entries.iter().filter(|entry| !entry.is_ours).map(|entry| entry.time).min();
            for RaceEntry { name, is_ours, time } in entries {
                let ratio = best.filter(|_| *is_ours).map(|best| best.div_duration_f64(*time));
                let ratio =
                    ratio.map(|ratio| format!("  {ratio:.1} times as fast as the best peer")).unwrap_or_default();
                println!("  {name:52}{:10.3} ms{ratio}", time.as_secs_f64() * 1e3);
            }
        }
    }
}

impl Race<'_> {
    pub fn ours<T>(&mut self, name: &str, work: impl FnMut() -> T) {
        self.time(name, true, work);
    }

    pub fn peer<T>(&mut self, name: &str, work: impl FnMut() -> T) {
        self.time(name, false, work);
    }

    fn time<T>(&mut self, name: &str, is_ours: bool, mut work: impl FnMut() -> T) {
        let mut times = Vec::new();
        self.group.bench_function(name, |bencher| {
            bencher.iter_custom(|count| {
                let began = Instant::now();
                (0..count).for_each(|_| drop(black_box(work())));
                let total = began.elapsed();
                times.push(total.div_f64(count as f64));
                total
            });
        });
        // The earlier ones were criterion's warm-up. There are none if its filter left this one out.
        let mut samples = times.split_off(times.len().saturating_sub(SAMPLES));
        samples.sort_unstable();
        self.entries.extend(samples.get(samples.len() / 2).map(|&time| RaceEntry {
            name: name.to_owned(),
            is_ours,
            time,
        }));
    }
}
