//! What is being watched.

use anyhow::{Error, Result, bail};
use throng::scenario::Runner;
use throng::{Rect, Simulation};

use super::playback::Playback;
use crate::replay::DIFFERS;
use crate::run::Session;

pub enum Stage {
    /// A scenario, in which the user can meddle.
    Live(Box<Session>),
    /// A replay, in which the user can go back and forth.
    Replay(Box<Playback>),
}

impl Stage {
    pub fn sim(&self) -> &Simulation {
        match self {
            Stage::Live(session) => session.runner.simulation(),
            Stage::Replay(playback) => playback.replay.simulation(),
        }
    }

    /// For choosing where it runs. Changes of state go through [`runner`](Self::runner).
    pub fn machine(&mut self) -> &mut Simulation {
        match self {
            Stage::Live(session) => session.runner.simulation_mut(),
            Stage::Replay(playback) => playback.replay.simulation_mut(),
        }
    }

    pub fn runner(&mut self) -> Result<&mut Runner> {
        match self {
            Stage::Live(session) => Ok(&mut session.runner),
            Stage::Replay(_) => bail!("a replay cannot be changed"),
        }
    }

    pub fn playback(&self) -> Option<&Playback> {
        if let Stage::Replay(playback) = self { Some(playback) } else { None }
    }

    pub fn playback_mut(&mut self) -> Result<&mut Playback> {
        match self {
            Stage::Live(_) => bail!("this key is for replays: make one with --record"),
            Stage::Replay(playback) => Ok(playback),
        }
    }

    /// A replay does not say which of its goals the crowd shares.
    pub fn shared_goals(&self) -> Vec<Rect> {
        if let Stage::Live(session) = self { session.runner.shared_goals().collect() } else { Vec::new() }
    }

    /// Begins the outputs.
    pub fn begin(&mut self) -> Result<()> {
        if let Stage::Live(session) = self { session.begin() } else { Ok(()) }
    }

    /// The outputs that have failed since the last call.
    pub fn failures(&mut self) -> Vec<Error> {
        if let Stage::Live(session) = self { session.failures() } else { Vec::new() }
    }

    pub fn step(&mut self) -> Result<()> {
        match self {
            Stage::Live(session) => session.step(),
            Stage::Replay(playback) => playback.step(),
        }
    }

    /// Returns the exit status.
    pub fn finish(&mut self) -> u8 {
        match self {
            Stage::Live(session) => session.finish(),
            Stage::Replay(playback) if playback.has_differed => DIFFERS,
            Stage::Replay(_) => 0,
        }
    }
}
