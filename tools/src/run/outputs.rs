//! The outputs of a run in play. One that fails is dropped, and the others go on.

use anyhow::{Context, Error, Result};
use throng::Recorder;
use throng::scenario::Runner;

use super::animation::GifAnimation;
use super::files::{OutputFile, OutputFiles};
use super::picture;
use super::poses::PoseLog;
use super::trace::Trace;

/// One file that is being written.
trait OutputWriter: Send {
    /// Called for the first state, and after each tick.
    fn record(&mut self, _: &mut Runner) -> Result<()> {
        Ok(())
    }

    fn finish(self: Box<Self>, _: &mut Runner, _: &mut OutputFile) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Outputs {
    working: Vec<(Box<dyn OutputWriter>, OutputFile)>,
    /// Those that the user has not been told of yet.
    pub failures: Vec<Error>,
    pub has_failed: bool,
}

impl Outputs {
    /// Begins to write. Until now, every file has had its old content.
    pub fn begin(files: OutputFiles, runner: &mut Runner, gif_every: Option<u64>) -> Result<Outputs> {
        let mut outputs = Outputs::default();
        // They are finished in this order, the most precious first.
        outputs.add(files.save, |_| Ok(SnapshotWriter))?;
        outputs.add(files.record, |file| {
            Ok(runner.simulation_mut().record(Recorder::to_file(&file.path)).map(|()| ReplayWriter)?)
        })?;
        outputs.add(files.trace, |file| Ok(Trace::new(file.create()?)?))?;
        outputs.add(files.poses, |file| Ok(PoseLog::new(file.create()?)?))?;
        outputs.add(files.gif, |file| GifAnimation::new(runner, gif_every, file.create()?))?;
        outputs.add(files.png, |_| Ok(PngWriter))?;
        outputs.record(runner);
        Ok(outputs)
    }

    pub fn are_all_lost(&self) -> bool {
        self.has_failed && self.working.is_empty()
    }

    pub fn record(&mut self, runner: &mut Runner) {
        self.working.retain_mut(|(output, file)| {
            let Err(error) = output.record(runner) else { return true };
            let tick = runner.simulation().tick();
            self.failures.push(error.context(format!("{} from tick {tick} on", file.cannot_write())));
            self.has_failed = true;
            false
        });
    }

    pub fn finish(&mut self, runner: &mut Runner) {
        for (output, mut file) in self.working.drain(..) {
            if let Err(error) = output.finish(runner, &mut file) {
                self.failures.push(error.context(file.cannot_write()));
                self.has_failed = true;
            }
        }
    }

    fn add<T: OutputWriter + 'static>(
        &mut self,
        file: Option<OutputFile>,
        begin: impl FnOnce(&mut OutputFile) -> Result<T>,
    ) -> Result<()> {
        if let Some(mut file) = file {
            self.working.push((Box::new(begin(&mut file).with_context(|| file.cannot_write())?), file));
        }
        Ok(())
    }
}

struct SnapshotWriter;

impl OutputWriter for SnapshotWriter {
    fn finish(self: Box<Self>, runner: &mut Runner, file: &mut OutputFile) -> Result<()> {
        Ok(runner.snapshot().save(&file.path)?)
    }
}

/// The simulation itself writes it.
struct ReplayWriter;

impl OutputWriter for ReplayWriter {
    fn record(&mut self, runner: &mut Runner) -> Result<()> {
        let sim = runner.simulation_mut();
        if sim.recording_error().is_some() { Ok(sim.stop_recording()?) } else { Ok(()) }
    }

    fn finish(self: Box<Self>, runner: &mut Runner, _: &mut OutputFile) -> Result<()> {
        Ok(runner.simulation_mut().stop_recording()?)
    }
}

impl OutputWriter for Trace {
    fn record(&mut self, runner: &mut Runner) -> Result<()> {
        Ok(self.add_tick(runner)?)
    }
}

impl OutputWriter for PoseLog {
    fn record(&mut self, runner: &mut Runner) -> Result<()> {
        Ok(self.add_tick(runner)?)
    }
}

impl OutputWriter for GifAnimation {
    fn record(&mut self, runner: &mut Runner) -> Result<()> {
        self.add_tick(runner)
    }

    fn finish(self: Box<Self>, runner: &mut Runner, _: &mut OutputFile) -> Result<()> {
        self.end(runner)
    }
}

struct PngWriter;

impl OutputWriter for PngWriter {
    fn finish(self: Box<Self>, runner: &mut Runner, file: &mut OutputFile) -> Result<()> {
        picture::write_png(runner, file.create()?)
    }
}
