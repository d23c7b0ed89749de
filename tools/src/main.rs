//! The `throng` program.

// The modules stand in layers. A test sees to it that none uses a later layer, and that there is no cycle.

// What the commands read and write with.
mod output;
mod signals;
mod tiled;

// The default command, whose parts the others use.
mod run;

// The other commands.
mod bench;
mod path;
mod replay;
#[cfg(feature = "view")]
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Moves crowds over tile maps. Without a command it runs 100,000 agents in a built-in city.
#[derive(Debug, Parser)]
#[command(name = "throng", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Plays a scenario, or a crowd on a map
    Run(Box<run::Args>),
    /// Prints the length of the way for each row of a .scen file
    Path(path::Args),
    /// Verifies a replay, or compares two
    #[command(subcommand)]
    Replay(replay::Command),
    /// Measures this machine, and checks its GPU against its CPU
    Bench(bench::Args),
    /// Shows a scenario or a replay in a window
    #[cfg(feature = "view")]
    View(Box<view::Args>),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => run::run(cli.run),
        Some(Command::Run(args)) => run::run(*args),
        Some(Command::Path(args)) => path::run(args),
        Some(Command::Replay(command)) => replay::run(command),
        Some(Command::Bench(args)) => bench::run(args),
        #[cfg(feature = "view")]
        Some(Command::View(args)) => view::run(*args),
    };
    outcome.unwrap_or_else(|error| {
        output::error(error);
        output::FAILED.into()
    })
}
