//! A scenario in play, with the outputs that its options ask for. `run` and `view` both step one.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Error, Result};
use indicatif::HumanCount;
use throng::scenario::{Options, Runner, Scenario};

use super::animation::GifAnimation;
use super::files::OutputFiles;
use super::outputs::Outputs;
use super::summary::Summary;
use super::tick_times::TickTimes;
use crate::{output, signals};

pub struct Session {
    pub runner: Runner,
    options: Options,
    times: TickTimes,
    /// They become the outputs when the session begins.
    files: Option<OutputFiles>,
    outputs: Outputs,
}

impl Session {
    /// Builds the world and checks the outputs, so that a wrong path does not cost a long run. No file is changed.
    pub fn new(scenario: &Scenario, scenario_file: Option<&Path>, began: Instant) -> Result<Session> {
        let runner = scenario.start()?;
        let (times, options) = (TickTimes::new(began.elapsed()), scenario.options());
        // Beside `load`, the map and the tasks are named but not read.
        let named = [&options.map_file, &options.scen, &options.starts, &options.tasks].map(Option::as_deref);
        let read_with_map = runner.map_files().iter().map(PathBuf::as_path);
        let files =
            OutputFiles::claim(options, named.into_iter().chain([scenario_file]).flatten().chain(read_with_map))?;
        if files.gif.is_some() {
            GifAnimation::size(&runner)?;
        }
        if options.load.is_some() && sets_the_world(options) {
            output::note("the snapshot holds the world and the crowd, so the settings for those are not used");
        }
        crate::tiled::note_warnings(runner.map_files(), runner.map_warnings());
        Ok(Session { runner, options: options.clone(), times, files: Some(files), outputs: Outputs::default() })
    }

    /// Begins the outputs. From now on a signal waits for [`finish`](Self::finish).
    pub fn begin(&mut self) -> Result<()> {
        signals::catch()?;
        if let Some(files) = self.files.take() {
            self.outputs = Outputs::begin(files, &mut self.runner, self.options.gif_every)?;
        }
        Ok(())
    }

    /// Runs a tick. It fails only if the scenario does: an output's failure waits in [`failures`](Self::failures).
    pub fn step(&mut self) -> Result<()> {
        self.times.step(&mut self.runner)?;
        self.outputs.record(&mut self.runner);
        Ok(())
    }

    /// The outputs that have failed since the last call.
    pub fn failures(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.outputs.failures)
    }

    /// Whether all that the run was asked to write has failed.
    pub fn has_lost_all_outputs(&self) -> bool {
        self.outputs.are_all_lost() && self.options.json != Some(true)
    }

    /// Completes the files, and tells of those that fail.
    pub fn finish_files(&mut self) {
        self.outputs.finish(&mut self.runner);
        self.failures().iter().for_each(output::error);
    }

    /// Completes the files, prints the summary, and returns the exit status. If all went well but for a signal, that
    /// ends the process now.
    pub fn finish(&mut self) -> u8 {
        if self.files.is_some() {
            // It never began.
            return 0;
        }
        self.finish_files();
        if signals::is_caught() && self.runner.ending().is_none() {
            output::note(format!("interrupted after tick {}", HumanCount(self.runner.simulation().tick())));
        }
        if self.print_summary().map_err(output::error).is_err() || self.outputs.has_failed {
            return output::FAILED;
        }
        signals::pass_on();
        0
    }

    fn print_summary(&self) -> Result<()> {
        let summary = Summary::new(&self.runner, &self.times, self.options.timings == Some(true));
        match self.options.json {
            Some(true) => output::print_line(serde_json::to_string_pretty(&summary)?),
            _ => output::print_line(summary),
        }
    }
}

fn sets_the_world(options: &Options) -> bool {
    let Options { map_file, scen, agents, goals, on_arrival, moves, speed, congestion, pricing, seed, .. } = options;
    (map_file, &options.city, scen, agents, goals, on_arrival) != (&None, &None, &None, &None, &None, &None)
        || (moves, speed, congestion, pricing, seed) != (&None, &None, &None, &None, &None)
        || (&options.starts, &options.tasks) != (&None, &None)
}
