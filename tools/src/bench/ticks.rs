//! The rows of whole ticks: each crowd on each thread count against textbook PIBT, and on the GPU against the CPU.

use std::time::Duration;

use anyhow::{Result, ensure};
use throng::gpu::Dispatches;
use throng::scenario::{Options, Runner, Scenario};
use throng::{Backend, Executor, Moves};

use super::args::{BenchArgs, RowGroup};
use super::harness::Bench;
use super::report::{Baseline, BenchRow, RowDetail, RowPlace};
use super::scale::InputScale;
use super::textbook::TextbookBaseline;
use crate::run::{TickTimes, counted, read_scenario};

/// Unless told otherwise, a run has at most so many ticks, and so many agents times ticks.
const USUAL_TICKS: u64 = 1_000;
const MOST_AGENT_TICKS: u64 = 100_000_000;
/// Long enough for every kernel to be called.
const SMALL_TICKS: u64 = 60;

/// Up to so many agents get a city of this side.
const SMALL_GAME_AGENTS: u32 = 1_000;
const SMALL_GAME_SIDE: u32 = 256;

/// A workload of the tick rows.
#[derive(Debug)]
pub struct TickWorkload {
    subject: String,
    scenario: Scenario,
}

/// A finished run.
struct FinishedRun {
    runner: Runner,
    times: TickTimes,
}

/// The workloads that are asked for. Those that the user has described are tried at once, so that a mistake shows
/// before anything is timed.
pub fn crowds(args: &BenchArgs) -> Result<Vec<TickWorkload>> {
    let scale = if args.quick { InputScale::Small } else { InputScale::Full };
    let base = args.scenario.as_deref().map(read_scenario).transpose()?.unwrap_or_default();
    ensure!(base.options().load.is_none(), "a scenario that loads a snapshot cannot be timed");
    let is_usual = args.scenario.is_none() && args.map.is_none();
    ensure!(
        args.wants(RowGroup::Tick) || (is_usual && args.agents.is_empty() && args.ticks.is_none()),
        "a scenario, --map, --agents and --ticks are for the tick rows, which --only leaves out"
    );
    let mut counts: Vec<_> = args.agents.iter().copied().map(Some).collect();
    match (counts.is_empty(), is_usual, scale) {
        (true, true, InputScale::Full) => counts = [200, 1_000, 10_000, 100_000, 1_000_000].map(Some).into(),
        (true, true, InputScale::Small) => counts = [500, 5_000].map(Some).into(),
        (true, false, _) => counts = vec![None],
        (false, ..) => counts.sort_unstable(),
    }
    counts.dedup();
    let headline = *counts.iter().min_by_key(|count| count.map(|it| it.abs_diff(scale.agents()))).expect("a count");

    let crowd = |agents: Option<u32>| {
        let mut options = Options::default();
        (options.agents, options.map_file, options.backend) = (agents, args.map.clone(), Some(Backend::Cpu));
        options.moves = args.scenario.is_none().then_some(Moves::Four);
        options.city = agents.filter(|_| is_usual).map(|agents| city_side(agents, scale));
        let usual_ticks = MOST_AGENT_TICKS.div_ceil(agents.or(base.options().agents).unwrap_or(1).max(1).into());
        let ticks = args.ticks.or(args.quick.then_some(SMALL_TICKS)).or(base.options().ticks);
        options.ticks = Some(ticks.unwrap_or(usual_ticks.min(USUAL_TICKS)));
        ensure!(options.ticks != Some(0), "a scenario of no ticks cannot be timed");
        let scenario = base.clone().with(options);
        if !is_usual {
            TextbookBaseline::new(&scenario, &scenario.start_on(Executor::global())?)?;
        }
        let size = agents.filter(|_| agents != headline).map(|count| format!("/agents={count}"));
        Ok(TickWorkload { subject: format!("tick{}", size.unwrap_or_default()), scenario })
    };
    counts.into_iter().map(crowd).collect()
}

/// The crowd of the row `tick`, on the CPU.
pub(super) fn usual_scenario(scale: InputScale) -> Scenario {
    let mut options = Options::default();
    (options.city, options.agents) = (Some(scale.city_side()), Some(scale.agents()));
    (options.moves, options.backend) = (Some(Moves::Four), Some(Backend::Cpu));
    options.ticks = Some(if scale == InputScale::Full { USUAL_TICKS } else { SMALL_TICKS });
    Scenario::default().with(options)
}

/// The multiple of the usual side at which a crowd is about as dense as the usual one, or a small game's map.
fn city_side(agents: u32, scale: InputScale) -> u32 {
    if agents <= SMALL_GAME_AGENTS {
        return SMALL_GAME_SIDE.min(scale.city_side());
    }
    scale.city_side() * (f64::from(agents) / f64::from(scale.agents())).sqrt().round().max(1.0) as u32
}

pub(super) fn run(bench: &mut Bench, crowds: &[TickWorkload]) -> Result<()> {
    let gpu_place = bench.gpu_place();
    for TickWorkload { subject, scenario } in crowds {
        bench.progress.set_message(format!("{subject}: the baseline"));
        let textbook = TextbookBaseline::new(scenario, &scenario.start_on(bench.widest())?)?;
        let baseline = textbook.time(scenario.options().ticks.unwrap_or(USUAL_TICKS), &bench.progress)?;
        let (mut expected, mut cpu_ms) = (None, 0.0);
        for executor in bench.executors.clone() {
            let place = bench.cpu_place(&executor);
            let run = FinishedRun::play(bench, &place.name(subject), scenario.start_on(executor)?)?;
            let expected = *expected.get_or_insert(run.hash());
            bench.report.add_hashed(run.row(subject, place, &baseline), run.hash(), expected);
            cpu_ms = run.ms();
        }
        if let (Some(place @ RowPlace::Gpu(_)), Some(cpu_hash)) = (gpu_place, expected) {
            on_gpu(bench, subject, place, scenario, cpu_ms, cpu_hash)?;
        }
    }
    if let Some(place @ RowPlace::SoftwareGpu(_)) = gpu_place {
        let scenario = usual_scenario(InputScale::Small);
        let cpu = FinishedRun::play(bench, &place.name("tick"), scenario.start_on(bench.widest())?)?;
        on_gpu(bench, "tick", place, &scenario, cpu.ms(), cpu.hash())?;
    }
    Ok(())
}

fn on_gpu(
    bench: &mut Bench,
    subject: &str,
    place: RowPlace,
    scenario: &Scenario,
    ms: f64,
    cpu_hash: u64,
) -> Result<()> {
    let (name, mut options) = (place.name(subject), Options::default());
    options.backend = Some(Backend::Gpu);
    let runner = match scenario.clone().with(options).start_on(bench.widest()) {
        Ok(runner) => runner,
        Err(error) => {
            bench.report.fail(format!("`{name}` failed: {error}"));
            return Ok(());
        }
    };
    let mut run = FinishedRun::play(bench, &name, runner)?;
    // The CPU takes over without a trace in the hash, and must not pass for the GPU.
    if let Some(fault) = run.runner.simulation_mut().take_gpu_fault() {
        bench.report.fail(format!("`{name}` failed: {fault}"));
    } else if run.runner.simulation().gpu_dispatches() != Dispatches::default() {
        let row = run.row(subject, place, &Baseline { method: "the CPU backend".to_owned(), ms });
        bench.report.add_hashed(row, run.hash(), cpu_hash);
    }
    Ok(())
}

impl FinishedRun {
    fn play(bench: &Bench, name: &str, mut runner: Runner) -> Result<FinishedRun> {
        let (mut times, ticks) = (TickTimes::new(Duration::ZERO), runner.planned_ticks().unwrap_or(USUAL_TICKS));
        for tick in 0..ticks {
            bench.progress.set_message(format!("{name}: {tick} of {ticks}"));
            times.step(&mut runner)?;
        }
        Ok(FinishedRun { runner, times })
    }

    fn ms(&self) -> f64 {
        self.times.tick_ms().mean
    }

    fn hash(&self) -> u64 {
        self.runner.simulation().state_hash()
    }

    fn row(&self, subject: &str, place: RowPlace, baseline: &Baseline) -> BenchRow {
        let (sim, agents) = (self.runner.simulation(), self.runner.starting_agents());
        let (width, height, ticks, arrivals) = (sim.width(), sim.height(), sim.tick(), self.runner.arrival_count());
        let input = format!("{} of {} on {width} x {height}", counted(ticks, "tick"), counted(agents as u64, "agent"));
        let mut row = BenchRow::new(subject, place, &input, self.ms(), baseline);
        row.detail = Some(RowDetail::Ticks { agents, ticks, arrivals, tick_ms: self.times.tick_ms() });
        row
    }
}
