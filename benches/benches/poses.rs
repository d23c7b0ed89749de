//! What smoothing 100,000 poses costs beside a tick on the same threads. Each tick is followed by two frames.

use std::time::{Duration, Instant};

use throng::Smoother;
use throng_benches::crowds::{idle, warm};

/// Long enough to hold several re-sorts.
const TICKS: u32 = 512;

fn main() {
    println!("{:<20}{:>12}{:>14}{:>8}{:>12}{:>14}", "", "a tick", "first frame", "ratio", "worst", "later frame");
    let usual = "moves = 4\nthreads = 2";
    let crowds: [(&str, &dyn Fn() -> _); 6] = [
        ("16 shared goals", &|| warm(usual)),
        ("one thread", &|| warm("moves = 4\nthreads = 1")),
        ("eight moves", &|| warm("moves = 8\nthreads = 2")),
        ("speed 1/8", &|| warm(&format!("{usual}\nspeed = 0.125"))),
        ("a goal for each", &|| warm(&format!("{usual}\ngoals = 'each'"))),
        ("all idle", &|| idle(usual)),
    ];
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    for (name, crowd) in crowds.into_iter().filter(|(name, _)| name.contains(&filter)) {
        let (mut runner, mut smoother) = (crowd(), Smoother::new());
        smoother.update(runner.simulation(), 1.0);
        let [mut tick, mut first, mut later, mut worst] = [Duration::ZERO; 4];
        for _ in 0..TICKS {
            tick += time(|| runner.step().unwrap());
            let frame = time(|| smoother.update(runner.simulation(), 0.25));
            (first, worst) = (first + frame, worst.max(frame));
            later += time(|| smoother.update(runner.simulation(), 0.75));
        }
        let ([tick, first, later], ratio) = ([tick, first, later].map(|sum| sum / TICKS), first.div_duration_f64(tick));
        println!("{name:<20}{tick:>12.3?}{first:>14.3?}{ratio:>8.3}{worst:>12.3?}{later:>14.3?}");
    }
}

fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
