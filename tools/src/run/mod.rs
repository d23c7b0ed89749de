//! `throng run`: plays a scenario and reports on it.

mod args;
mod clock;
mod picture;
mod saves;
mod state;
mod summary;
mod trace;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use throng::Terrain;
use throng::scenario::{Ending, Options, Runner};

pub use self::args::{Args, BACKENDS, one_of};
use self::clock::Clock;
use self::saves::Saves;
use self::summary::Summary;
pub use self::summary::counted;
use self::trace::Trace;
use crate::output::{self, OutputFile};

pub fn run(args: Args) -> Result<ExitCode> {
    let began = Instant::now();
    let scenario_file = args.scenario.clone();
    let scenario = args.into_scenario()?;
    let mut runner = scenario.start()?;
    let mut clock = Clock::new(began.elapsed());

    let options = scenario.options();
    let inputs = [scenario_file.as_deref(), runner.map_file(), options.scen.as_deref()];
    let saves = Saves::check(options, &inputs)?;
    let in_use = [&inputs[..], &saves.files()].concat();
    let (trace_file, picture_file) = claim_outputs(options, &in_use)?;
    note_missing_walls(&runner);
    let trace = trace_file.map(|file| Trace::new(file.begin()?)).transpose()?;
    saves.begin(&mut runner)?;
    let ending = play(&mut runner, &mut clock, trace)?;
    saves.finish(&mut runner)?;
    if ending == Ending::Stalled {
        let tick = HumanCount(runner.simulation().tick());
        output::note(format!("stopped at tick {tick}: the crowd is not at rest, but nobody gets any further"));
    }
    if let Some(file) = picture_file {
        picture::write(&runner, file.begin()?)?;
    }

    let summary = Summary::new(&runner, ending, clock, options.timings == Some(true));
    match options.json {
        Some(true) => output::print_line(serde_json::to_string_pretty(&summary)?)?,
        _ => output::print_line(summary)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Opens the trace and the picture before the first tick, so that a wrong path does not cost a long run.
fn claim_outputs(options: &Options, inputs: &[Option<&Path>]) -> Result<(Option<OutputFile>, Option<OutputFile>)> {
    let mut in_use: Vec<&Path> = inputs.iter().flatten().copied().collect();
    let trace = options.trace.as_deref().map(|path| OutputFile::claim(path, &in_use)).transpose()?;
    in_use.extend(options.trace.as_deref());
    let picture = options.png.as_deref().map(|path| OutputFile::claim(path, &in_use)).transpose()?;
    Ok((trace, picture))
}

/// A Tiled map without walls is more often one whose walls were not recognised.
fn note_missing_walls(runner: &Runner) {
    let is_tiled = |path: &&Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tmx"));
    let Some(path) = runner.map_file().filter(is_tiled) else { return };
    let sim = runner.simulation();
    if !sim.bounds().tiles().any(|tile| sim.terrain(tile).is_ok_and(Terrain::is_wall)) {
        output::note(format!("{} has no walls: choose them with --wall-layer or --wall-property", path.display()));
    }
}

fn play(runner: &mut Runner, clock: &mut Clock, mut trace: Option<Trace>) -> Result<Ending> {
    let bar = progress_bar(runner.planned_ticks().map(|end| end - runner.simulation().tick()))?;
    let ending = loop {
        if let Some(trace) = &mut trace {
            trace.record(runner)?;
        }
        if let Some(ending) = runner.ending() {
            break ending;
        }
        clock.step(runner)?;
        if !runner.arrivals().is_empty() && !bar.is_hidden() {
            bar.set_message(format!("arrivals {}", HumanCount(runner.arrival_count())));
        }
        bar.inc(1);
        if bar.position() == 1 {
            // The first tick makes all routes, and says nothing of the others.
            bar.reset_eta();
        }
    };
    trace.map(Trace::finish).transpose()?;
    Ok(ending)
}

/// It draws only if standard error is a terminal.
pub fn progress_bar(ticks: Option<u64>) -> Result<ProgressBar> {
    let (bar, template) = match ticks {
        Some(ticks) => (ProgressBar::new(ticks), "{bar:30.cyan/dim} tick {human_pos}/{human_len}  {eta} left  {msg}"),
        None => (ProgressBar::no_length(), "{spinner:.cyan} tick {human_pos}  {elapsed}  {msg}"),
    };
    let style = ProgressStyle::with_template(template)?.progress_chars("=> ");
    Ok(bar.with_style(style).with_finish(ProgressFinish::AndClear))
}
