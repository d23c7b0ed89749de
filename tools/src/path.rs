//! `throng path`: the length of the way for each row of a task list.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use throng::scenario::{TaskList, read_level};
use throng::{Backend, Moves, Simulation};

use crate::output;
use crate::run::{MOVES, one_of};

/// Lines are printed this many at a time.
const BATCH_ROWS: usize = 256;

#[derive(Debug, clap::Args)]
#[command(args_override_self = true)]
pub struct PathArgs {
    /// A Moving AI, plain ASCII, Tiled or LDtk map
    #[arg(long, value_name = "FILE")]
    map: PathBuf,
    /// A Moving AI .scen file, with a start and a goal in each row
    #[arg(long, value_name = "FILE")]
    scen: PathBuf,
    /// Directions of movement
    #[arg(long, value_name = "N", default_value = "8", value_parser = one_of(MOVES))]
    moves: Moves,
    /// Follow the hierarchical route instead of the optimal one
    #[arg(long)]
    fast: bool,
    #[command(flatten)]
    tiled: crate::tiled::TiledArgs,
}

pub fn run(args: PathArgs) -> Result<ExitCode> {
    let level = read_level(&args.map, &args.tiled.into())?;
    let list = TaskList::read(&args.scen)?;
    list.check_level(&level)?;
    crate::tiled::note_warnings(&level.files, &level.warnings);
    let sim = Simulation::builder_for(&level.map).moves(args.moves).backend(Backend::Cpu).build()?;
    let paths = sim.paths();
    for batch in list.tasks().chunks(BATCH_ROWS) {
        let mut lines = String::new();
        for task in batch {
            let (start, goal) = (level.to_world(task.start), level.to_world(task.goal));
            let distance = if args.fast {
                paths.fast(start, goal)?.map(|path| path.distance())
            } else {
                paths.distance(start, goal)?
            };
            match distance {
                Some(distance) => writeln!(lines, "{distance:.8}")?,
                None => writeln!(lines, "none")?,
            }
        }
        output::print_line(lines.trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}
