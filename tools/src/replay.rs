//! `throng replay`: checks a replay against this machine, or two against each other.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use throng::{Backend, EventKinds, Executor, Replay, ReplayEnd, ReplayError};

use crate::output::{note, print_line, warn};
use crate::run::{BACKENDS, counted, gpu_warning, one_of, progress_bar};

pub const DIFFERS: u8 = 1;

#[derive(Debug, clap::Subcommand)]
pub enum ReplayCommand {
    /// Plays a replay, and checks every tick against its recorded hash
    Verify {
        /// A file from `run --record`, or from a game
        file: PathBuf,
        #[command(flatten)]
        machine: MachineArgs,
    },
    /// Names the first tick, part of the state and agent in which two replays differ
    Diff {
        /// One replay
        #[arg(value_name = "FILE")]
        first: PathBuf,
        /// The other
        #[arg(value_name = "FILE")]
        second: PathBuf,
        #[command(flatten)]
        machine: MachineArgs,
    },
}

#[derive(Debug, clap::Args)]
#[command(args_override_self = true)]
pub struct MachineArgs {
    /// The result is the same for any number [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
    /// Where kernels run; auto takes only a hardware GPU [default: auto]
    #[arg(long, value_name = "WHERE", value_parser = one_of(BACKENDS), ignore_case = true)]
    pub backend: Option<Backend>,
}

pub fn run(command: ReplayCommand) -> Result<ExitCode> {
    match command {
        ReplayCommand::Verify { file, machine } => verify(&file, &mut machine.open(&file)?),
        ReplayCommand::Diff { first, second, machine } => {
            diff([&first, &second], [machine.open(&first)?, machine.open(&second)?])
        }
    }
}

impl MachineArgs {
    pub fn open(&self, path: &Path) -> Result<Replay> {
        let mut replay = Replay::open(path).with_context(|| path.display().to_string())?;
        let sim = replay.simulation_mut();
        sim.set_executor(self.threads.map_or(Ok(Executor::global()), Executor::threads)?);
        sim.set_backend(self.backend.unwrap_or_default())?;
        sim.set_events(EventKinds::empty());
        if replay.end() == ReplayEnd::CutShort {
            note(format!(
                "{} was cut short: it plays up to its last whole tick, {}",
                path.display(),
                replay.last_tick()
            ));
        }
        Ok(replay)
    }
}

fn verify(path: &Path, replay: &mut Replay) -> Result<ExitCode> {
    let (first, last) = (replay.first_tick(), replay.last_tick());
    let bar = progress_bar(Some(last - first))?;
    let verdict = replay.verify(|tick| bar.set_position(tick - first));
    drop(bar);
    gpu_warning(replay.simulation_mut()).into_iter().for_each(warn);
    match verdict {
        Ok(()) => check_undamaged(path, replay)?,
        Err(ReplayError::Unreadable(error)) => return Err(error).context(path.display().to_string()),
        Err(difference) => return print_line(format!("{}: {difference}", path.display())).map(|()| DIFFERS.into()),
    }
    if replay.lacks_jobs() {
        note("the game ran jobs of its own, so its columns are not verified, and the hash below is not the game's");
    }
    let (ticks, hash) = (counted(last - first, "tick"), replay.simulation().state_hash());
    let end = if replay.end() == ReplayEnd::CutShort { ", where it was cut short" } else { "" };
    print_line(format!("{}: verified {ticks}, up to tick {last}{end}; state hash {hash:016x}", path.display()))?;
    Ok(ExitCode::SUCCESS)
}

fn diff(paths: [&Path; 2], [mut first, mut second]: [Replay; 2]) -> Result<ExitCode> {
    let [one, other] = paths.map(Path::display);
    let difference = first.diff(&mut second).with_context(|| format!("{one} or {other}"))?;
    [&mut first, &mut second].into_iter().filter_map(|replay| gpu_warning(replay.simulation_mut())).for_each(warn);
    if let Some(desync) = difference {
        return print_line(desync).map(|()| DIFFERS.into());
    }
    check_undamaged(paths[0], &first).and(check_undamaged(paths[1], &second))?;
    let [ours, theirs] = [first, second].map(|replay| (replay.first_tick(), replay.last_tick()));
    if ours == theirs {
        print_line(format!("the replays are identical, from tick {} to {}", ours.0, ours.1))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (start, end) = (ours.0.max(theirs.0), ours.1.min(theirs.1));
    let shared =
        if start < end { format!("they agree from tick {start} to {end}") } else { "they share none".to_owned() };
    print_line(format!(
        "the replays differ in their ticks: {one} holds {} to {}, and {other} {} to {}; {shared}",
        ours.0, ours.1, theirs.0, theirs.1
    ))?;
    Ok(DIFFERS.into())
}

fn check_undamaged(path: &Path, replay: &Replay) -> Result<()> {
    if let ReplayEnd::Damaged { offset, .. } = replay.end() {
        bail!(
            "{}: the file is damaged from byte {offset} on; it is sound up to tick {}",
            path.display(),
            replay.last_tick()
        );
    }
    Ok(())
}
