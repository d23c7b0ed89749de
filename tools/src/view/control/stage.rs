//! What is being watched.

use anyhow::Result;
use throng::scenario::Runner;
use throng::{Rect, Simulation};

use crate::run::Session;

pub enum Stage {
    /// A scenario, in which the user can meddle.
    Live(Box<Session>),
}

impl Stage {
    pub fn sim(&self) -> &Simulation {
        match self {
            Stage::Live(session) => session.runner.simulation(),
        }
    }

    /// For choosing where it runs. Changes of state go through [`runner`](Self::runner).
    pub fn machine(&mut self) -> &mut Simulation {
        match self {
            Stage::Live(session) => session.runner.simulation_mut(),
        }
    }

    pub fn runner(&mut self) -> Result<&mut Runner> {
        match self {
            Stage::Live(session) => Ok(&mut session.runner),
        }
    }

    pub fn shared_goals(&self) -> Vec<Rect> {
        match self {
            Stage::Live(session) => session.runner.shared_goals().collect(),
        }
    }

    pub fn step(&mut self) -> Result<()> {
        match self {
            Stage::Live(session) => session.step(),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Stage::Live(session) => session.finish(),
        }
    }
}
