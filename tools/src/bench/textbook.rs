//! The baseline of the tick rows: textbook PIBT with the map, the starts and the goals of a scenario.

use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use throng::scenario::{Goals, OnArrival, Options, Runner, Scenario};
use throng::{AgentId, Executor, Moves};
use throng_baselines::pibt::{PaddedGrid, PibtCrowd, on_deep_stack};
use throng_jobs::timed;
use throng_primitives::random::Lcg;

use super::report::Baseline;
use crate::run::{counted, milliseconds};

/// It keeps a table of the map's size for each goal. Where a scenario has more, or no shared ones, it gets the usual.
const MOST_GOALS: usize = 64;
const USUAL_GOALS: u32 = 16;

/// It is slow, so it runs for at most this many agents times ticks: 200 ticks of 100,000.
const MOST_AGENT_TICKS: u64 = 20_000_000;

#[derive(Debug)]
pub struct TextbookBaseline {
    crowd: PibtCrowd,
    agent_count: u64,
    /// What it plays, if that is not what the scenario says.
    remark: String,
}

impl TextbookBaseline {
    pub fn new(scenario: &Scenario, runner: &Runner) -> Result<TextbookBaseline> {
        let sim = runner.simulation();
        let (width, height, layers) = (sim.width(), sim.height(), sim.layers());
        ensure!(layers == 1, "the textbook baseline needs a map of one layer, not {layers}");
        let mut areas: Vec<_> = runner.shared_goals().collect();
        let has_goals = (2..=MOST_GOALS).contains(&areas.len());
        if !has_goals {
            let mut options = Options::default();
            options.goals = Some(Goals::Squares(USUAL_GOALS));
            areas = scenario.clone().with(options).start_on(Executor::serial())?.shared_goals().collect();
        }
        let is_alike = has_goals
            && (sim.moves(), runner.on_arrival()) == (Moves::Four, OnArrival::Retarget)
            && scenario.options().speed.is_none_or(|speed| speed == 1.0);
        let other_work = format!(" on other work (four moves at full speed between {} shared goals)", areas.len());

        let grid = PaddedGrid::new(width, height, |tile| sim.terrain(tile).is_ok_and(|terrain| !terrain.is_wall()));
        let starts = (0..runner.starting_agents() as u32).filter_map(|id| sim.position(AgentId::new(id)).ok());
        let starts: Vec<_> = starts.map(|tile| grid.number(tile)).collect();
        ensure!(!starts.is_empty(), "the scenario has no agents to time");
        let goals = areas.into_iter().map(|area| grid.floors(area)).collect();
        Ok(TextbookBaseline {
            crowd: PibtCrowd::roaming(grid, &starts, goals, Lcg::new(1))?,
            agent_count: starts.len() as u64,
            remark: if is_alike { String::new() } else { other_work },
        })
    }

    /// The mean of its first ticks.
    pub fn time(mut self, most_ticks: u64, progress: &ProgressBar) -> Result<Baseline> {
        let ticks = most_ticks.min(MOST_AGENT_TICKS.div_ceil(self.agent_count));
        let step = |_| {
            let (_, time) = timed(|| self.crowd.step());
            self.crowd.retarget();
            progress.tick();
            time
        };
        let total: Duration = on_deep_stack(|| (0..ticks).map(step).sum())?;
        let method = format!("{} of textbook PIBT{}", counted(ticks, "tick"), self.remark);
        Ok(Baseline { method, ms: milliseconds(total) / ticks as f64 })
    }
}
