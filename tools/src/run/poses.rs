//! The smooth poses as CSV: a row for each agent on the board in each frame, at two frames a tick.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use throng::scenario::Runner;
use throng::{AgentId, SmoothPose, Smoother};

#[derive(Debug)]
pub struct PoseLog {
    out: BufWriter<File>,
    smoother: Smoother,
    has_begun: bool,
    frame: Vec<(AgentId, SmoothPose)>,
}

impl PoseLog {
    pub fn new(mut out: BufWriter<File>) -> io::Result<PoseLog> {
        writeln!(out, "frame,agent,x,y,facing")?;
        // A full disk shows before the run begins.
        out.flush()?;
        Ok(PoseLog { out, smoother: Smoother::new(), has_begun: false, frame: Vec::new() })
    }

    /// Adds the middle and the end of the runner's last tick. Of the state before the first, only the end is shown.
    pub fn add_tick(&mut self, runner: &Runner) -> io::Result<()> {
        let end = 2 * runner.simulation().tick();
        if std::mem::replace(&mut self.has_begun, true) {
            self.add_frame(runner, end - 1, 0.5)?;
        }
        self.add_frame(runner, end, 1.0)?;
        self.out.flush()
    }

    fn add_frame(&mut self, runner: &Runner, frame: u64, alpha: f32) -> io::Result<()> {
        self.smoother.update(runner.simulation(), alpha);
        self.frame.clear();
        self.frame.extend(self.smoother.poses());
        self.frame.sort_unstable_by_key(|&(agent, _)| agent);
        let origin = runner.origin();
        for (agent, SmoothPose { centre, facing, .. }) in &self.frame {
            let (x, y) = (f64::from(centre.x) + f64::from(origin.x), f64::from(centre.y) + f64::from(origin.y));
            writeln!(self.out, "{frame},{},{x:.4},{y:.4},{facing:.4}", agent.get())?;
        }
        Ok(())
    }
}
