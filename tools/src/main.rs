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
    command: Option<CliCommand>,
    #[command(flatten)]
    run: run::RunArgs,
}

#[derive(Debug, Subcommand)]
enum CliCommand {
    /// Plays a scenario, or a crowd on a map
    Run(Box<run::RunArgs>),
    /// Prints the length of the way for each row of a .scen file
    Path(path::PathArgs),
    /// Verifies a replay, or compares two
    #[command(subcommand)]
    Replay(replay::ReplayCommand),
    /// Measures this machine, and checks its GPU against its CPU
    Bench(bench::BenchArgs),
    /// Shows a scenario or a replay in a window
    #[cfg(feature = "view")]
    View(Box<view::ViewArgs>),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command {
        None => run::run(cli.run),
        Some(CliCommand::Run(args)) => run::run(*args),
        Some(CliCommand::Path(args)) => path::run(args),
        Some(CliCommand::Replay(command)) => replay::run(command),
        Some(CliCommand::Bench(args)) => bench::run(args),
        #[cfg(feature = "view")]
        Some(CliCommand::View(args)) => view::run(*args),
    };
    outcome.unwrap_or_else(|error| {
        output::error(error);
        output::FAILED.into()
    })
}
