//! A scenario in play, with the outputs that its options ask for. `run` and `view` both step one.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use throng::Terrain;
use throng::scenario::{Options, Runner, Scenario};

use super::clock::Clock;
use super::film::Film;
use super::picture;
use super::saves::Saves;
use super::summary::Summary;
use super::trace::Trace;
use crate::output::{self, OutputFile};

pub struct Session {
    pub runner: Runner,
    options: Options,
    clock: Clock,
    trace: Option<Trace>,
    film: Option<Film>,
    picture_file: Option<OutputFile>,
}

impl Session {
    /// Builds the world, and opens the outputs before the first tick, so that a wrong path does not cost a long run.
    pub fn begin(scenario: &Scenario, scenario_file: Option<&Path>, began: Instant) -> Result<Session> {
        let runner = scenario.start()?;
        let (clock, options) = (Clock::new(began.elapsed()), scenario.options());

        let inputs = [scenario_file, runner.map_file(), options.map_file.as_deref(), options.scen.as_deref()];
        let saves = Saves::check(options, &inputs)?;
        let in_use = [&inputs[..], &saves.files()].concat();
        let [trace_file, picture_file, film_file] =
            claim_outputs([&options.trace, &options.png, &options.gif].map(Option::as_deref), &in_use)?;
        note_missing_walls(&runner);
        let mut session = Session {
            film: film_file.map(|file| Film::new(&runner, options.gif_every, file)).transpose()?,
            trace: trace_file.map(|file| Trace::new(file.begin()?)).transpose()?,
            picture_file,
            clock,
            options: options.clone(),
            runner,
        };
        saves.begin(&mut session.runner)?;
        session.record()?;
        Ok(session)
    }

    pub fn step(&mut self) -> Result<()> {
        self.clock.step(&mut self.runner)?;
        self.record()
    }

    /// Completes the outputs, and prints the summary.
    pub fn finish(self) -> Result<()> {
        let Session { mut runner, options, clock, trace, film, picture_file } = self;
        // A failure of one costs nothing of the others.
        let outcomes: [Result<()>; 4] = [
            Saves::of(&options).finish(&mut runner),
            trace.map_or(Ok(()), |trace| Ok(trace.finish()?)),
            film.map_or(Ok(()), |film| film.finish(&runner)),
            picture_file.map_or(Ok(()), |file| picture::write_png(&runner, file.begin()?)),
        ];
        outcomes.into_iter().collect::<Result<()>>()?;
        let summary = Summary::new(&runner, clock, options.timings == Some(true));
        match options.json {
            Some(true) => output::print_line(serde_json::to_string_pretty(&summary)?),
            _ => output::print_line(summary),
        }
    }

    fn record(&mut self) -> Result<()> {
        if let Some(trace) = &mut self.trace {
            trace.record(&self.runner)?;
        }
        if let Some(film) = &mut self.film {
            film.record(&self.runner)?;
        }
        Ok(())
    }
}

/// None may be an input, or another of them.
fn claim_outputs<const N: usize>(
    paths: [Option<&Path>; N],
    inputs: &[Option<&Path>],
) -> Result<[Option<OutputFile>; N]> {
    let mut in_use: Vec<&Path> = inputs.iter().flatten().copied().collect();
    let mut files = [const { None }; N];
    for (file, path) in files.iter_mut().zip(paths) {
        *file = path.map(|path| OutputFile::claim(path, &in_use)).transpose()?;
        in_use.extend(path);
    }
    Ok(files)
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
