//! The trace: a CSV row for each agent in each tick in which its tile or status changed.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use throng::Tile;
use throng::scenario::Runner;

use super::status::{self, ReportedStatus};

#[derive(Debug)]
pub struct Trace {
    out: BufWriter<File>,
    /// Both by agent id.
    written: Vec<Option<(Tile, ReportedStatus)>>,
    current: Vec<Option<(Tile, ReportedStatus)>>,
}

impl Trace {
    pub fn new(mut out: BufWriter<File>) -> io::Result<Trace> {
        writeln!(out, "tick,agent,x,y,z,status")?;
        // A full disk shows before the run begins.
        out.flush()?;
        Ok(Trace { out, written: Vec::new(), current: Vec::new() })
    }

    /// Adds the rows of the runner's last tick, by agent id.
    pub fn add_tick(&mut self, runner: &Runner) -> io::Result<()> {
        status::update(runner, &mut self.current);
        self.written.resize(self.current.len(), None);
        let (tick, origin) = (runner.simulation().tick(), runner.origin());
        for (agent, (written, &current)) in self.written.iter_mut().zip(&self.current).enumerate() {
            if let Some((tile, state)) = current.filter(|_| current != *written) {
                let Tile { x, y, z } = tile.offset(origin.x, origin.y);
                writeln!(self.out, "{tick},{agent},{x},{y},{z},{}", state.name())?;
                *written = current;
            }
        }
        // So a failure shows in the tick in which it happens, and a reader of the file sees whole ticks.
        self.out.flush()
    }
}
