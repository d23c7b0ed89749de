//! The rows of the four kernels: each twin against a plain version, and the GPU against the twin.

use anyhow::Result;
use throng::Executor;
use throng::gpu::KernelKind;
use throng::scenario::city_of;
use throng_primitives::CHUNK_TILES;
use throng_shaders::Compute;
use throng_yardstick::kernels::{Congestion, Distance, Labels, PRICING_TICKS, Sort, Workload};

use super::args::{Args, Group};
use super::report::{Baseline, Detail, Place, Row};
use super::{Bench, Scale, hardware, ticks};

/// The fields that a game with several goals might ask for in one tick.
const BATCH_FIELDS: usize = 8;

const KERNELS: [(Group, KernelKind); 4] = [
    (Group::Congestion, KernelKind::Congestion),
    (Group::Labels, KernelKind::Labels),
    (Group::Sort, KernelKind::Sort),
    (Group::Distance, KernelKind::Distance),
];

/// A workload, and the name of its rows.
type Subject = (String, Box<dyn Workload>);

pub(super) fn run(bench: &mut Bench, args: &Args) -> Result<()> {
    for (_, kind) in KERNELS.into_iter().filter(|&(group, _)| args.wants(group)) {
        bench.progress.set_message(kind.name());
        let mut subjects = subjects_of(kind, bench.scale, bench.widest())?;
        for (name, workload) in &mut subjects {
            on_cpu(bench, name, workload.as_mut());
        }
        let Some(place) = bench.gpu_place() else { continue };
        if matches!(place, Place::SoftwareGpu(_)) && bench.scale == Scale::Full {
            subjects = subjects_of(kind, Scale::Small, bench.widest())?;
        }
        for (name, workload) in &mut subjects {
            on_gpu(bench, kind, name, place, workload.as_mut());
        }
    }
    Ok(())
}

fn subjects_of(kind: KernelKind, scale: Scale, executor: Executor) -> Result<Vec<Subject>> {
    let (side, name) = (scale.city_side(), kind.to_string());
    let tile_count = side.pow(2) as usize;
    Ok(match kind {
        KernelKind::Congestion => vec![(name, Box::new(Congestion::new(tile_count / CHUNK_TILES)))],
        KernelKind::Labels => vec![(name, Box::new(Labels::new(&city_of(side)?)))],
        KernelKind::Sort => vec![(name, Box::new(Sort::shuffled(tile_count, tile_count.ilog2())))],
        _ => {
            let mut runner = ticks::usual_scenario(scale).start_on(executor)?;
            (0..PRICING_TICKS).try_for_each(|_| runner.step())?;
            let [one, batch] = [1, BATCH_FIELDS].map(|count| Box::new(Distance::new(&runner, count)));
            vec![(name, one), (format!("{kind}/fields={BATCH_FIELDS}"), batch)]
        }
    })
}

fn on_cpu(bench: &mut Bench, subject: &str, workload: &mut dyn Workload) {
    let (cpu, input, bytes_moved) = (Compute::cpu(), workload.input(), workload.bytes_moved());
    let disagreement = format!("MISMATCH in `{subject}`: the twin and the plain version have different results");
    bench.report.check(workload.agrees_with_plain(&cpu, &bench.widest()), disagreement);
    let plain = Baseline { method: workload.plain_method().to_owned(), ms: bench.median_ms(|| workload.time_plain()) };
    let expected = workload.hash(&cpu, &bench.widest());
    for executor in bench.executors.clone() {
        let ms = bench.median_ms(|| workload.time(&cpu, &executor));
        let mut row = Row::new(subject, bench.cpu_place(&executor), &input, ms, &plain);
        let floor_ms = hardware::copy_ms(bytes_moved, &executor, bench.scale);
        row.detail = Some(Detail::Twin { bytes_moved, floor_ms });
        bench.report.add_hashed(row, workload.hash(&cpu, &executor), expected);
    }
}

fn on_gpu(bench: &mut Bench, kind: KernelKind, subject: &str, place: Place, workload: &mut dyn Workload) {
    let (Some(gpu), cpu, executor) = (&bench.gpu, Compute::cpu(), bench.widest()) else { return };
    let twin = Baseline { method: "the CPU twin".to_owned(), ms: bench.median_ms(|| workload.time(&cpu, &executor)) };
    let (hash, before, mut call_count) = (workload.hash(gpu, &executor), gpu.times(kind), 0);
    let ms = bench.median_ms(|| {
        call_count += 1;
        workload.time(gpu, &executor)
    });
    let after = gpu.times(kind);
    // The twin takes over without a trace in the result, and must not pass for the GPU.
    let fault = gpu.take_fault().map(|fault| fault.to_string());
    if fault.is_some() || after.gpu_host.calls < before.gpu_host.calls + call_count {
        let cause = fault.unwrap_or_else(|| "the GPU left the work to the twin".to_owned());
        return bench.report.fail(format!("`{}` failed: {cause}", place.name(subject)));
    }
    let mut row = Row::new(subject, place, &workload.input(), ms, &twin);
    let device_ms = crate::run::milliseconds(after.gpu_device.time - before.gpu_device.time) / call_count as f64;
    row.detail = (device_ms > 0.0).then_some(Detail::Gpu { device_ms });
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
        args: Args,
    }

    fn bench(backend: &str) -> Bench {
        let args = Line::parse_from(["bench", "--quick", "--backend", backend]).args;
        Bench::new(&args, vec![Executor::serial(), Executor::threads(2).unwrap()]).unwrap()
    }

    /// A sort whose hash is off where it is told to be.
    struct Flawed(Sort, fn(&Compute, &Executor) -> bool);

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
        on_cpu(&mut bench, "sort", &mut Flawed(Sort::shuffled(100, 8), |_, executor| executor.thread_count() == 1));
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
        let mut flawed = Flawed(Sort::shuffled(100, 8), |compute, _| compute.adapter().is_some());
        on_gpu(&mut bench, KernelKind::Sort, "sort", place, &mut flawed);
        bench.gpu.as_ref().unwrap().inject_fault(throng::gpu::FaultKind::DeviceLost);
        on_gpu(&mut bench, KernelKind::Sort, "sort", place, &mut flawed.0);
        let [wrong, lost] = bench.report.failures() else { panic!("{:?}", bench.report.failures()) };
        assert!(wrong.starts_with("MISMATCH") && lost.ends_with("the GPU device was lost"), "{wrong}; {lost}");
    }
}
