//! Whole ticks of 100,000 agents in the built-in city, on the CPU.

use std::time::Duration;

use criterion::{Criterion, Throughput};
use throng::tuning::Scheduling;
use throng_benches::crowds::{self, AGENTS, warm};

fn main() {
    let mut criterion = Criterion::default().sample_size(20).warm_up_time(Duration::from_secs(1)).configure_from_args();
    let mut group = criterion.benchmark_group("tick");
    group.throughput(Throughput::Elements(AGENTS.into()));
    for (name, settings) in [
        ("shared goals", "moves = 4"),
        ("shared goals, one thread", "moves = 4\nthreads = 1"),
        ("shared goals, eight moves", "moves = 8"),
        ("shared goals, speed 1/8", "moves = 4\nspeed = 0.125"),
        ("own goals", "moves = 4\ngoals = 'each'"),
    ] {
        // Built on first use, so that a filter skips the warm-up too.
        let mut runner = None;
        group.bench_function(name, |bencher| {
            let runner = runner.get_or_insert_with(|| warm(settings));
            bencher.iter(|| runner.step().unwrap());
        });
    }
    let mut dealt = None;
    group.bench_function("shared goals, blocks dealt by cost", |bencher| {
        let runner = dealt.get_or_insert_with(|| warm("moves = 4"));
        runner.simulation_mut().set_scheduling(Scheduling::Dealt);
        bencher.iter(|| runner.step().unwrap());
    });
    let mut idle = None;
    group.bench_function("idle", |bencher| {
        let runner = idle.get_or_insert_with(|| crowds::idle("moves = 4"));
        bencher.iter(|| runner.step().unwrap());
    });
    group.finish();
    criterion.final_summary();
}
