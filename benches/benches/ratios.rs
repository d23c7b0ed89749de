//! What threads, moves, speed and idleness do to a tick. The crowds take turns, so that a noisy machine slows all alike.

use std::time::{Duration, Instant};

use throng::tuning::Scheduling;
use throng_benches::crowds::{idle, warm};

const ROUNDS: u32 = 10;

/// Long enough to hold a re-sort and some updates of prices.
const ROUND_TICKS: u32 = 128;

/// The jobs on the tick's critical path that loop over all threads. The rest of its time counts as serial.
const PARALLEL_JOBS: [&str; 5] = ["re-sort", "propose", "arbitrate blocks", "commit", "request prices"];

fn main() {
    let usual = "moves = 4\nthreads = 2";
    let mut dealt = warm(usual);
    dealt.simulation_mut().set_scheduling(Scheduling::Dealt);
    let mut crowds = [
        ("16 shared goals", warm(usual)),
        ("one thread", warm("moves = 4\nthreads = 1")),
        ("eight moves", warm("moves = 8\nthreads = 2")),
        ("speed 1/8", warm(&format!("{usual}\nspeed = 0.125"))),
        ("a goal for each", warm(&format!("{usual}\ngoals = 'each'"))),
        ("blocks dealt by cost", dealt),
        ("all idle", idle(usual)),
    ]
    .map(|(name, runner)| (name, runner, Duration::ZERO, Duration::ZERO));
    for _ in 0..ROUNDS {
        for (_, runner, whole, serial) in &mut crowds {
            for _ in 0..ROUND_TICKS {
                let start = Instant::now();
                runner.step().unwrap();
                let tick = start.elapsed();
                let jobs = runner.simulation().timings().iter().filter(|(job, _)| PARALLEL_JOBS.contains(job));
                (*whole, *serial) = (*whole + tick, *serial + tick.saturating_sub(jobs.map(|(_, time)| time).sum()));
            }
        }
    }
    println!("{:<22}{:>12}{:>10}{:>10}", "", "a tick", "ratio", "serial");
    for (name, runner, whole, serial) in &crowds {
        let (tick, ratio) = (*whole / (ROUNDS * ROUND_TICKS), whole.div_duration_f64(crowds[0].2));
        let has_threads = runner.simulation().executor().thread_count() > 1;
        let share =
            if has_threads { format!("{:.1}%", 100.0 * serial.div_duration_f64(*whole)) } else { String::new() };
        println!("{name:<22}{tick:>12.3?}{ratio:>10.3}{share:>10}");
    }
}
