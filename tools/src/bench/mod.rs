//! `throng bench`: times the kernels, queries and ticks against plain code, and checks that all results agree.

mod args;
mod hardware;
mod kernels;
mod radius;
mod report;
mod textbook;
mod ticks;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use throng::gpu::{BackendError, Fault};
use throng::{Backend, Executor};
use throng_shaders::Compute;

pub use self::args::Args;
use self::args::Group;
use self::hardware::Hardware;
use self::report::{Place, Report};
use crate::output;
use crate::run::milliseconds;

/// Something short is timed again and again, for at least so long and so often.
const PATIENCE: Duration = Duration::from_millis(400);
const LEAST_RUNS: usize = 3;

/// How large the inputs are. A software GPU gets small ones, since its times mean nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scale {
    Full,
    Small,
}

struct Bench {
    scale: Scale,
    /// By ascending thread count.
    executors: Vec<Executor>,
    gpu: Option<Compute>,
    progress: ProgressBar,
    report: Report,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (executors, crowds) = (executors(&args.threads)?, ticks::crowds(&args)?);
    let mut bench = Bench::new(&args, executors)?;
    kernels::run(&mut bench, &args)?;
    if args.wants(Group::Radius) {
        radius::run(&mut bench);
    }
    if args.wants(Group::Tick) {
        ticks::run(&mut bench, &crowds)?;
    }
    bench.progress.finish_and_clear();
    output::print_line(if args.json { bench.report.to_json()? } else { bench.report.to_string() })?;
    bench.report.failures().iter().for_each(output::error);
    Ok(bench.report.exit_code())
}

impl Bench {
    fn new(args: &Args, executors: Vec<Executor>) -> Result<Bench> {
        if cfg!(debug_assertions) {
            output::warn("this is a debug build, whose times mean nothing: build it with --release");
        }
        let scale = if args.quick { Scale::Small } else { Scale::Full };
        let (gpu, refusal) = match (args.backend != Backend::Cpu).then(|| Compute::new(Backend::Gpu)).transpose() {
            Ok(gpu) => (gpu, None),
            Err(error @ BackendError::Unusable(Fault::WrongAnswer(_))) => (None, Some(error)),
            Err(error) if args.backend == Backend::Gpu => return Err(error.into()),
            Err(error) => (None, Some(error)),
        };
        let adapter = gpu.as_ref().and_then(Compute::adapter);
        let mut report = Report::new(Hardware::probe(adapter, refusal.as_ref(), &executors, scale));
        if let Some(error @ BackendError::Unusable(Fault::WrongAnswer(_))) = refusal {
            report.fail(error.to_string());
        }
        // It draws only if standard error is a terminal.
        let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed}  {msg}")?;
        let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Bench { scale, executors, gpu, progress, report })
    }

    /// The most threads, which the rows with a plain name use.
    fn widest(&self) -> Executor {
        self.executors.last().expect("there is a thread count").clone()
    }

    fn cpu_place(&self, executor: &Executor) -> Place {
        let threads = executor.thread_count();
        if threads == self.widest().thread_count() { Place::Cpu(threads) } else { Place::FewerThreads(threads) }
    }

    fn gpu_place(&self) -> Option<Place> {
        let (adapter, threads) = (self.gpu.as_ref()?.adapter()?, self.widest().thread_count());
        Some(if adapter.is_software { Place::SoftwareGpu(threads) } else { Place::Gpu(threads) })
    }

    /// The median of what `run` reports, in milliseconds. A first run warms the caches, and does not count.
    fn median_ms(&self, run: impl FnMut() -> Duration) -> f64 {
        self.progress.tick();
        median_ms(self.scale, run)
    }
}

fn median_ms(scale: Scale, mut run: impl FnMut() -> Duration) -> f64 {
    run();
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < LEAST_RUNS || (scale == Scale::Full && began.elapsed() < PATIENCE) {
        times.push(run());
    }
    times.sort_unstable();
    milliseconds(times[times.len() / 2])
}

fn executors(asked: &[usize]) -> Result<Vec<Executor>> {
    let cores = hardware::core_count();
    let usual = || (0..=cores.ilog2()).map(|power| 1 << power).chain([cores]).collect();
    let mut counts: Vec<usize> = if asked.is_empty() { usual() } else { asked.to_vec() };
    counts.sort_unstable();
    counts.dedup();
    Ok(counts.into_iter().map(Executor::threads).collect::<Result<_, _>>()?)
}
