//! `throng view`: a window on a scenario in play.
//!
//! [`control`] turns input and time into changes, and [`draw`] turns the result into shapes. Neither knows of the
//! [`window`] or the [`renderer`], so both are tested without a display.

mod control;
mod draw;
mod renderer;
mod window;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use throng::Backend;
use throng::scenario::Options;

use self::control::{Stage, Viewer};
use self::window::Display;
use crate::run::{self, Session};

#[derive(Debug, clap::Args)]
#[command(allow_negative_numbers = true, args_override_self = true)]
#[group(skip)]
pub struct Args {
    /// Start paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    run: run::Args,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (began, file) = (Instant::now(), args.run.scenario.clone());
    let scenario = args.run.into_scenario()?;
    let (backend, stop_at) = (scenario.options().backend.unwrap_or_default(), scenario.options().ticks);
    let display = Display::connect()?;
    // The backend is chosen once the window has a device to lend, so that no second one is opened.
    let mut on_cpu = Options::default();
    on_cpu.backend = Some(Backend::Cpu);
    let session = Session::begin(&scenario.with(on_cpu), file.as_deref(), began)?;

    let mut viewer = Viewer::new(Stage::Live(Box::new(session)), args.paused, stop_at);
    let shown = display.show(&mut viewer, backend);
    // What was played is written out even if the window failed.
    shown.and(viewer.stage.finish())?;
    Ok(ExitCode::SUCCESS)
}
