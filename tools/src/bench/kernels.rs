//! The rows of the four kernels: the CPU against a plain version, and the GPU against the CPU.

use anyhow::Result;
use throng::Executor;
use throng::gpu::KernelKind;
use throng::scenario::city_of;
use throng_baselines::kernels::{
    CongestionWorkload, DistanceWorkload, LabelsWorkload, PRICING_TICKS, SortWorkload, Workload,
};
use throng_primitives::CHUNK_TILES;
use throng_shaders::Compute;

use super::args::{BenchArgs, RowGroup};
use super::harness::Bench;
use super::report::{Baseline, BenchRow, RowDetail, RowPlace};
use super::scale::InputScale;
use super::{hardware, ticks};

/// The flow fields that a game with several goals might ask for in one tick.
const BATCH_FIELDS: usize = 8;

const KERNELS: [(RowGroup, KernelKind); 4] = [
    (RowGroup::Congestion, KernelKind::Congestion),
    (RowGroup::Labels, KernelKind::Labels),
    (RowGroup::Sort, KernelKind::Sort),
    (RowGroup::Distance, KernelKind::Distance),
];

/// A workload, and the name of its rows.
type Subject = (String, Box<dyn Workload>);

pub(super) fn run(bench: &mut Bench, args: &BenchArgs) -> Result<()> {
    for (_, kind) in KERNELS.into_iter().filter(|&(group, _)| args.wants(group)) {
        bench.progress.set_message(kind.name());
        let mut subjects = subjects_of(kind, bench.scale, bench.widest())?;
        for (name, workload) in &mut subjects {
            on_cpu(bench, name, workload.as_mut());
        }
        let Some(place) = bench.gpu_place() else { continue };
        if matches!(place, RowPlace::SoftwareGpu(_)) && bench.scale == InputScale::Full {
            subjects = subjects_of(kind, InputScale::Small, bench.widest())?;
        }
        for (name, workload) in &mut subjects {
            on_gpu(bench, kind, name, place, workload.as_mut());
        }
    }
    Ok(())
}

fn subjects_of(kind: KernelKind, scale: InputScale, executor: Executor) -> Result<Vec<Subject>> {
    let (side, name) = (scale.city_side(), kind.to_string());
    let tile_count = side.pow(2) as usize;
    Ok(match kind {
        KernelKind::Congestion => vec![(name, Box::new(CongestionWorkload::new(tile_count / CHUNK_TILES)))],
        KernelKind::Labels => vec![(name, Box::new(LabelsWorkload::new(&city_of(side)?)))],
        KernelKind::Sort => vec![(name, Box::new(SortWorkload::shuffled(tile_count, tile_count.ilog2())))],
        KernelKind::Distance => {
            let mut runner = ticks::usual_scenario(scale).start_on(executor)?;
            (0..PRICING_TICKS).try_for_each(|_| runner.step())?;
            let [one, batch] = [1, BATCH_FIELDS].map(|count| Box::new(DistanceWorkload::new(&runner, count)));
            vec![(name, one), (format!("{kind}/fields={BATCH_FIELDS}"), batch)]
        }
        _ => anyhow::bail!("the kernel {kind} has no workload"),
    })
}

fn on_cpu(bench: &mut Bench, subject: &str, workload: &mut dyn Workload) {
    let (cpu, input, bytes_moved) = (Compute::cpu(), workload.input(), workload.bytes_moved());
    let disagreement = format!("MISMATCH in `{subject}`: the CPU and the plain version have different results");
    bench.report.check(workload.agrees_with_plain(&cpu, &bench.widest()), disagreement);
    let plain = Baseline { method: workload.plain_method().to_owned(), ms: bench.median_ms(|| workload.time_plain()) };
    let expected = workload.hash(&cpu, &bench.widest());
    for executor in bench.executors.clone() {
        let ms = bench.median_ms(|| workload.time(&cpu, &executor));
        let mut row = BenchRow::new(subject, bench.cpu_place(&executor), &input, ms, &plain);
        let floor_ms = hardware::copy_ms(bytes_moved, &executor, bench.scale);
        row.detail = Some(RowDetail::Cpu { bytes_moved, floor_ms });
        bench.report.add_hashed(row, workload.hash(&cpu, &executor), expected);
    }
}

fn on_gpu(bench: &mut Bench, kind: KernelKind, subject: &str, place: RowPlace, workload: &mut dyn Workload) {
    let (Some(gpu), cpu, executor) = (&bench.gpu, Compute::cpu(), bench.widest()) else { return };
    let fallback =
        Baseline { method: "the CPU fallback".to_owned(), ms: bench.median_ms(|| workload.time(&cpu, &executor)) };
    let (hash, before, mut call_count) = (workload.hash(gpu, &executor), gpu.times(kind), 0);
    let ms = bench.median_ms(|| {
        call_count += 1;
        workload.time(gpu, &executor)
    });
    let after = gpu.times(kind);
    // The CPU takes over without a trace in the result, and must not pass for the GPU.
    let fault = gpu.take_fault().map(|fault| fault.to_string());
    if fault.is_some() || after.gpu_host.calls < before.gpu_host.calls + call_count {
        let cause = fault.unwrap_or_else(|| "the GPU left the work to the CPU".to_owned());
        return bench.report.fail(format!("`{}` failed: {cause}", place.name(subject)));
    }
    let mut row = BenchRow::new(subject, place, &workload.input(), ms, &fallback);
    let device_ms = crate::run::milliseconds(after.gpu_device.time - before.gpu_device.time) / call_count as f64;
    row.detail = (device_ms > 0.0).then_some(RowDetail::Gpu { device_ms });
    bench.report.add_hashed(row, hash, workload.hash(&cpu, &executor));
}

#[cfg(test)]
mod tests {
    use std::process::ExitCode;
    use std::time::Duration;

    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        args: BenchArgs,
    }

    fn bench(backend: &str) -> Bench {
        let args = Line::parse_from(["bench", "--quick", "--backend", backend]).args;
        Bench::new(&args, vec![Executor::serial(), Executor::threads(2).unwrap()]).unwrap()
    }

    /// A sort whose hash is off where it is told to be.
    struct Flawed(SortWorkload, fn(&Compute, &Executor) -> bool);

    impl Workload for Flawed {
        fn input(&self) -> String {
            self.0.input()
        }

        fn plain_method(&self) -> &'static str {
            self.0.plain_method()
        }

        fn bytes_moved(&self) -> usize {
            self.0.bytes_moved()
        }

        fn time(&mut self, compute: &Compute, executor: &Executor) -> Duration {
            self.0.time(compute, executor)
        }

        fn time_plain(&mut self) -> Duration {
            self.0.time_plain()
        }

        fn hash(&self, compute: &Compute, executor: &Executor) -> u64 {
            self.0.hash(compute, executor) ^ u64::from(self.1(compute, executor))
        }

        fn agrees_with_plain(&self, compute: &Compute, executor: &Executor) -> bool {
            self.0.agrees_with_plain(compute, executor)
        }
    }

    #[test]
    fn a_result_that_depends_on_the_threads_fails_the_run() {
        let mut bench = bench("cpu");
        assert_eq!(bench.report.exit_code(), ExitCode::SUCCESS);
        on_cpu(
            &mut bench,
            "sort",
            &mut Flawed(SortWorkload::shuffled(100, 8), |_, executor| executor.thread_count() == 1),
        );
        assert!(matches!(bench.report.failures(), [only] if only.starts_with("MISMATCH in `sort/threads=1`")));
        assert!(bench.report.to_string().ends_with("1 of 3 checks FAILED."));
        assert_eq!(bench.report.exit_code(), ExitCode::FAILURE);
    }

    #[test]
    #[cfg(feature = "gpu")]
    fn a_gpu_that_is_wrong_or_dies_fails_the_run() {
        let mut bench = bench("auto");
        let Some(place) = bench.gpu_place() else {
            return assert!(std::env::var_os("THRONG_REQUIRE_GPU").is_none(), "a GPU is required");
        };
        let mut flawed = Flawed(SortWorkload::shuffled(100, 8), |compute, _| compute.adapter().is_some());
        on_gpu(&mut bench, KernelKind::Sort, "sort", place, &mut flawed);
        bench.gpu.as_ref().unwrap().inject_fault(throng::gpu::FaultKind::DeviceLost);
        on_gpu(&mut bench, KernelKind::Sort, "sort", place, &mut flawed.0);
        let [wrong, lost] = bench.report.failures() else { panic!("{:?}", bench.report.failures()) };
        assert!(wrong.starts_with("MISMATCH") && lost.ends_with("the GPU device was lost"), "{wrong}; {lost}");
    }
}
