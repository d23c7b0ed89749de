//! What all groups of rows share: the threads, the GPU and the report.

use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use throng::gpu::{BackendError, Fault};
use throng::{Backend, Executor};
use throng_shaders::Compute;

use super::args::BenchArgs;
use super::hardware::Hardware;
use super::report::{BenchReport, RowPlace};
use super::scale::{InputScale, median_ms};
use crate::output;

pub struct Bench {
    pub scale: InputScale,
    /// By ascending thread count.
    pub executors: Vec<Executor>,
    pub gpu: Option<Compute>,
    pub progress: ProgressBar,
    pub report: BenchReport,
}

impl Bench {
    pub fn new(args: &BenchArgs, executors: Vec<Executor>) -> Result<Bench> {
        if cfg!(debug_assertions) {
            output::warn("this is a debug build, whose times mean nothing: build it with --release");
        }
        let scale = if args.quick { InputScale::Small } else { InputScale::Full };
        let (gpu, refusal) = match (args.backend != Backend::Cpu).then(|| Compute::new(Backend::Gpu)).transpose() {
            Ok(gpu) => (gpu, None),
            Err(error @ BackendError::Unusable(Fault::WrongAnswer(_))) => (None, Some(error)),
            Err(error) if args.backend == Backend::Gpu => return Err(error.into()),
            Err(error) => (None, Some(error)),
        };
        let adapter = gpu.as_ref().and_then(Compute::adapter);
        let mut report = BenchReport::new(Hardware::probe(adapter, refusal.as_ref(), &executors, scale));
        if let Some(error @ BackendError::Unusable(Fault::WrongAnswer(_))) = refusal {
            report.fail(error.to_string());
        }
        // It draws only if standard error is a terminal.
        let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed}  {msg}")?;
        let progress = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
        Ok(Bench { scale, executors, gpu, progress, report })
    }

    /// The most threads, which the rows with a plain name use.
    pub fn widest(&self) -> Executor {
        self.executors.last().expect("there is a thread count").clone()
    }

    pub fn cpu_place(&self, executor: &Executor) -> RowPlace {
        let threads = executor.thread_count();
        if threads == self.widest().thread_count() { RowPlace::Cpu(threads) } else { RowPlace::FewerThreads(threads) }
    }

    pub fn gpu_place(&self) -> Option<RowPlace> {
        let (adapter, threads) = (self.gpu.as_ref()?.adapter()?, self.widest().thread_count());
        Some(if adapter.is_software { RowPlace::SoftwareGpu(threads) } else { RowPlace::Gpu(threads) })
    }

    /// The median of what `run` reports, in milliseconds.
    pub fn median_ms(&self, run: impl FnMut() -> Duration) -> f64 {
        self.progress.tick();
        median_ms(self.scale, run)
    }
}
