//! What is being watched.

use anyhow::{Error, Result, bail};
use throng::scenario::Runner;
use throng::{Rect, Simulation};

use super::playback::Playback;
use crate::replay::DIFFERS;
use crate::run::Session;

pub enum ViewSource {
    /// A scenario, which the user can change.
    Live(Box<Session>),
    /// A replay, in which the user can go back and forth.
    Replay(Box<Playback>),
}

impl ViewSource {
    pub fn sim(&self) -> &Simulation {
        match self {
            ViewSource::Live(session) => session.runner.simulation(),
            ViewSource::Replay(playback) => playback.replay.simulation(),
        }
    }

    /// For choosing where it runs. Changes of state go through [`runner`](Self::runner).
    pub fn sim_mut(&mut self) -> &mut Simulation {
        match self {
            ViewSource::Live(session) => session.runner.simulation_mut(),
            ViewSource::Replay(playback) => playback.replay.simulation_mut(),
        }
    }

    pub fn runner(&mut self) -> Result<&mut Runner> {
        match self {
            ViewSource::Live(session) => Ok(&mut session.runner),
            ViewSource::Replay(_) => bail!("a replay cannot be changed"),
        }
    }

    pub fn playback(&self) -> Option<&Playback> {
        if let ViewSource::Replay(playback) = self { Some(playback) } else { None }
    }

    pub fn playback_mut(&mut self) -> Result<&mut Playback> {
        match self {
            ViewSource::Live(_) => bail!("this key is for replays: make one with --record"),
            ViewSource::Replay(playback) => Ok(playback),
        }
    }

    /// A replay does not say which of its goals the crowd shares.
    pub fn shared_goals(&self) -> Vec<Rect> {
        if let ViewSource::Live(session) = self { session.runner.shared_goals().collect() } else { Vec::new() }
    }

    /// Begins the outputs.
    pub fn begin(&mut self) -> Result<()> {
        if let ViewSource::Live(session) = self { session.begin() } else { Ok(()) }
    }

    /// The outputs that have failed since the last call.
    pub fn failures(&mut self) -> Vec<Error> {
        if let ViewSource::Live(session) = self { session.failures() } else { Vec::new() }
    }

    pub fn step(&mut self) -> Result<()> {
        match self {
            ViewSource::Live(session) => session.step(),
            ViewSource::Replay(playback) => playback.step(),
        }
    }

    /// Returns the exit status.
    pub fn finish(&mut self) -> u8 {
        match self {
            ViewSource::Live(session) => session.finish(),
            ViewSource::Replay(playback) if playback.has_differed => DIFFERS,
            ViewSource::Replay(_) => 0,
        }
    }
}
