//! `throng view`: a window on a scenario in play, or on a replay.
//!
//! [`control`] turns input and time into changes, and [`draw`] turns the result into shapes. Neither knows of the
//! [`window`] or the [`renderer`], so both are tested without a display.

mod control;
mod draw;
mod ending;
mod renderer;
mod window;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, ensure};
use throng::scenario::Options;
use throng::{Backend, Replay, SaveError};

use self::control::{Playback, ViewSource, Viewer};
use self::window::Desktop;
use crate::replay::MachineArgs;
use crate::run::{self, Session};

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true, args_override_self = true)]
#[command(mut_arg("scenario", |file| file.value_name("SCENARIO.toml|REPLAY").help("A scenario file, or a replay")))]
#[group(skip)]
pub struct ViewArgs {
    /// Start paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    run: run::RunArgs,
}

pub fn run(mut args: ViewArgs) -> Result<ExitCode> {
    let began = Instant::now();
    let replay_file = args.run.scenario.take_if(|file| is_replay(file));
    let scenario_file = args.run.scenario.clone();
    let scenario = args.run.into_scenario()?;
    let Options { backend, ticks, .. } = *scenario.options();
    // Each starts on the CPU. The backend is chosen once the window has a device to lend, so that no other is opened.
    let replay = replay_file.map(|file| open_replay(&file, scenario.options())).transpose()?;
    let display = Desktop::connect()?;
    let source = match replay {
        Some(replay) => ViewSource::Replay(Box::new(Playback::new(replay))),
        None => {
            let mut on_cpu = Options::default();
            on_cpu.backend = Some(Backend::Cpu);
            ViewSource::Live(Box::new(Session::new(&scenario.with(on_cpu), scenario_file.as_deref(), began)?))
        }
    };
    display.show(Viewer::new(source, args.paused, ticks), backend.unwrap_or_default())
}

/// By its name or its first bytes. A pipe is not looked into, which would empty it.
fn is_replay(file: &Path) -> bool {
    let has_extension = |wanted| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    let begins_as_one = || !matches!(Replay::open(file), Err(SaveError::WrongKind { .. } | SaveError::Io(_)));
    has_extension("replay") || (!has_extension("toml") && file.is_file() && begins_as_one())
}

fn open_replay(file: &Path, options: &Options) -> Result<Replay> {
    let mut others = options.clone();
    (others.threads, others.backend, others.ticks) = (None, None, None);
    ensure!(others == Options::default(), "a replay takes only --threads, --backend, --ticks and --paused");
    MachineArgs { threads: options.threads, backend: Some(Backend::Cpu) }.open(file)
}
