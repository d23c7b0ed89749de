//! The snapshots and the replay of a run.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use throng::Recorder;
use throng::scenario::{Options, Runner};

use crate::output::{self, cannot_write, check_unused, real_path};

#[derive(Clone, Copy, Debug)]
pub struct Saves<'a> {
    load: Option<&'a Path>,
    save: Option<&'a Path>,
    record: Option<&'a Path>,
}

impl<'a> Saves<'a> {
    pub fn of(options: &'a Options) -> Saves<'a> {
        let [load, save, record] = [&options.load, &options.save, &options.record].map(Option::as_deref);
        Saves { load, save, record }
    }

    /// Looks at the paths before the first tick, so that a wrong one does not cost a long run. No file is changed.
    pub fn check(options: &'a Options, inputs: &[Option<&Path>]) -> Result<Saves<'a>> {
        let Saves { load, save, record } = Saves::of(options);
        let mut in_use: Vec<&Path> = inputs.iter().flatten().copied().collect();
        // Saving over the snapshot that was loaded is what a game does too.
        if let Some(path) = save {
            check_replaceable(path)?;
            check_unused(path, &in_use)?;
        }
        in_use.extend(load.into_iter().chain(save));
        record.map(|path| check_replaceable(path).and_then(|()| check_unused(path, &in_use))).transpose()?;
        if load.is_some() && sets_the_world(options) {
            output::note("the snapshot holds the world and the crowd, so the settings for those are not used");
        }
        Ok(Saves { load, save, record })
    }

    pub fn files(self) -> [Option<&'a Path>; 3] {
        [self.load, self.save, self.record]
    }

    pub fn begin(self, runner: &mut Runner) -> Result<()> {
        let Some(path) = self.record else { return Ok(()) };
        runner.simulation_mut().record(Recorder::to_file(path)).with_context(|| cannot_write(path))
    }

    /// A failure of one costs nothing of the other.
    pub fn finish(self, runner: &mut Runner) -> Result<()> {
        let saved = self.save.map(|path| runner.snapshot().save(path).with_context(|| cannot_write(path)));
        let recorded =
            self.record.map(|path| runner.simulation_mut().stop_recording().with_context(|| cannot_write(path)));
        saved.into_iter().chain(recorded).collect()
    }
}

/// A save is written beside its target, so the folder must take a new file.
fn check_replaceable(path: &Path) -> Result<()> {
    let real = real_path(path).with_context(|| format!("{}: its folder does not exist", cannot_write(path)))?;
    if let Ok(old) = fs::metadata(&real) {
        ensure!(!old.is_dir(), "{}: it is a folder", cannot_write(path));
        ensure!(!old.permissions().readonly(), "{}: it is read-only", cannot_write(path));
        if !old.is_file() {
            return Ok(());
        }
    }
    let probe = real.with_added_extension(format!("{}.tmp", std::process::id()));
    fs::File::create_new(&probe).map(drop).and_then(|()| fs::remove_file(&probe)).with_context(|| cannot_write(path))
}

fn sets_the_world(options: &Options) -> bool {
    let Options { map_file, scen, agents, goals, on_arrival, moves, speed, congestion, pricing, seed, .. } = options;
    (map_file, &options.city, scen, agents, goals, on_arrival) != (&None, &None, &None, &None, &None, &None)
        || (moves, speed, congestion, pricing, seed) != (&None, &None, &None, &None, &None)
}
