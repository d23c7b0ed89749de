//! `throng bench`: times the kernels, queries and ticks against plain code, and checks that all results agree.

mod args;
mod hardware;
mod harness;
mod kernels;
mod radius;
mod report;
mod scale;
mod textbook;
mod ticks;

use std::process::ExitCode;

use anyhow::Result;
use throng::Executor;

pub use self::args::BenchArgs;
use self::args::RowGroup;
use self::harness::Bench;
use crate::output;

pub fn run(args: BenchArgs) -> Result<ExitCode> {
    let (executors, crowds) = (executors(&args.threads)?, ticks::crowds(&args)?);
    let mut bench = Bench::new(&args, executors)?;
    kernels::run(&mut bench, &args)?;
    if args.wants(RowGroup::Radius) {
        radius::run(&mut bench);
    }
    if args.wants(RowGroup::Tick) {
        ticks::run(&mut bench, &crowds)?;
    }
    bench.progress.finish_and_clear();
    output::print_line(if args.json { bench.report.to_json()? } else { bench.report.to_string() })?;
    bench.report.failures().iter().for_each(output::error);
    Ok(bench.report.exit_code())
}

fn executors(asked: &[usize]) -> Result<Vec<Executor>> {
    let cores = hardware::core_count();
    let usual = || (0..=cores.ilog2()).map(|power| 1 << power).chain([cores]).collect();
    let mut counts: Vec<usize> = if asked.is_empty() { usual() } else { asked.to_vec() };
    counts.sort_unstable();
    counts.dedup();
    Ok(counts.into_iter().map(Executor::threads).collect::<Result<_, _>>()?)
}
