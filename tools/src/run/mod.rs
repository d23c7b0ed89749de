//! `throng run`: plays a scenario and reports on it.

mod animation;
mod args;
mod files;
mod outputs;
mod picture;
mod poses;
mod session;
mod status;
mod summary;
mod tick_times;
mod trace;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use throng::Simulation;
use throng::gpu::Fault;
use throng::scenario::Ending;

pub use self::args::{BACKENDS, MOVES, RunArgs, one_of, read_scenario};
pub use self::session::Session;
pub use self::summary::{counted, rounded};
pub use self::tick_times::{TickMs, TickTimes, milliseconds};
use crate::{output, signals};

pub fn run(args: RunArgs) -> Result<ExitCode> {
    let (began, scenario_file) = (Instant::now(), args.scenario.clone());
    let mut session = Session::new(&args.into_scenario()?, scenario_file.as_deref(), began)?;
    session.begin()?;
    // What was played is kept, even if the scenario then fails.
    play(&mut session).inspect_err(|_| session.finish_files())?;
    if session.runner.ending() == Some(Ending::Stalled) {
        let tick = HumanCount(session.runner.simulation().tick());
        output::note(format!("stopped at tick {tick}: the crowd is not at rest, but nobody gets any further"));
    }
    Ok(session.finish().into())
}

/// What to tell the user if the GPU has failed since the last call. Under `auto`, a machine without one is no news.
pub fn gpu_warning(sim: &mut Simulation) -> Option<String> {
    let fault = sim.take_gpu_fault().filter(|fault| *fault != Fault::NoAdapter)?;
    Some(format!("{fault}; going on with the CPU, which gives the same results"))
}

fn play(session: &mut Session) -> Result<()> {
    let bar = progress_bar(session.runner.planned_ticks().map(|end| end - session.runner.simulation().tick()))?;
    loop {
        if let Some(warning) = gpu_warning(session.runner.simulation_mut()) {
            bar.suspend(|| output::warn(warning));
        }
        for failure in session.failures() {
            bar.suspend(|| output::error(failure));
        }
        if session.runner.ending().is_some() || session.has_lost_all_outputs() || signals::is_caught() {
            return Ok(());
        }
        session.step()?;
        if !session.runner.arrivals().is_empty() && !bar.is_hidden() {
            bar.set_message(format!("arrivals {}", HumanCount(session.runner.arrival_count())));
        }
        bar.inc(1);
        if bar.position() == 1 {
            // The first tick makes all routes, and says nothing of the others.
            bar.reset_eta();
        }
    }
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

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use throng::Backend;
    use throng::gpu::FaultKind;

    use super::*;

    #[test]
    fn a_fault_is_one_warning_and_the_lack_of_a_gpu_is_none() {
        let mut sim = Simulation::builder(4, 4).backend(Backend::Auto).build().unwrap();
        assert_eq!(gpu_warning(&mut sim), None);
        if sim.set_backend(Backend::Gpu).is_err() {
            return assert!(std::env::var_os("THRONG_REQUIRE_GPU").is_none(), "a GPU is required");
        }
        sim.inject_gpu_fault(FaultKind::DeviceLost);
        assert!(gpu_warning(&mut sim).unwrap().starts_with("the GPU device was lost; going on with the CPU"));
        assert_eq!(gpu_warning(&mut sim), None);
    }
}
