//! The trace: a CSV row for each agent in each tick in which its tile or status changed.

use std::io::{self, BufWriter, Write};

use throng::Tile;
use throng::scenario::Runner;

use super::state::{self, State};
use crate::output::OutputFile;

#[derive(Debug)]
pub struct Trace {
    out: BufWriter<OutputFile>,
    /// Both by agent id.
    written: Vec<Option<(Tile, State)>>,
    current: Vec<Option<(Tile, State)>>,
}

impl Trace {
    pub fn new(mut out: BufWriter<OutputFile>) -> io::Result<Trace> {
        writeln!(out, "tick,agent,x,y,z,status")?;
        // A full disk shows now, and not after the first megabytes.
        out.flush()?;
        Ok(Trace { out, written: Vec::new(), current: Vec::new() })
    }

    /// Adds the rows of the runner's last tick, by agent id.
    pub fn record(&mut self, runner: &Runner) -> io::Result<()> {
        state::update(runner, &mut self.current);
        self.written.resize(self.current.len(), None);
        let tick = runner.simulation().tick();
        for (agent, (written, &current)) in self.written.iter_mut().zip(&self.current).enumerate() {
            if let Some((Tile { x, y, z }, state)) = current.filter(|_| current != *written) {
                writeln!(self.out, "{tick},{agent},{x},{y},{z},{}", state.name())?;
                *written = current;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.out.flush()
    }
}
