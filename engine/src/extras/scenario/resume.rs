//! Saves a run, and goes on from a save.

use std::path::Path;

use super::description::Scenario;
use super::error::{Origin, Result};
use super::options::OnArrival;
use super::runner::{LevelFacts, RunPlan, Runner};
use super::stored;
use super::targets::TargetPool;
use crate::{EventKinds, Executor, Rules, SaveError, Simulation, Snapshot};

impl Runner {
    /// The run as it stands. [`Options::load`](super::Options::load) goes on from it once it is saved.
    pub fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.simulation().snapshot();
        *snapshot.payload_mut() = stored::write(self);
        snapshot
    }
}

/// Goes on from the snapshot in a file.
pub(super) fn resume(scenario: &Scenario, path: &Path, executor: Executor) -> Result<Runner> {
    let origin = Origin::file(path);
    let mut snapshot = Snapshot::load(path).map_err(|error| match error {
        SaveError::Io(error) => origin.error(error).named_at(&scenario.origin("load")),
        error => origin.error(error),
    })?;
    apply_rules(scenario, &mut snapshot, &origin)?;
    let payload = std::mem::take(snapshot.payload_mut());
    let mut sim = Simulation::from_snapshot(snapshot);
    let stored = stored::read(&payload, &sim, &origin).map_err(|error| origin.error(SaveError::from(error)))?;
    let (arrival_count, mut plan) = stored.unwrap_or_else(|| (sim.counters().arrivals, idle_plan(&sim)));
    plan.ticks = scenario.options.run_ticks(plan.on_arrival).map(|ticks| ticks.saturating_add(sim.tick()));
    sim.set_executor(executor);
    sim.set_events(EventKinds::ARRIVED);
    sim.set_backend(scenario.options.backend.unwrap_or_default())?;
    if let Some(budget) = scenario.options.route_budget.filter(|budget| budget.get() != sim.route_budget()) {
        sim.set_route_budget(budget.get())?;
    }
    let mut runner = Runner::new(sim, plan)?;
    runner.arrival_count = arrival_count;
    Ok(runner)
}

/// A snapshot can keep its rules, or be upgraded to the latest.
fn apply_rules(scenario: &Scenario, snapshot: &mut Snapshot, file: &Origin) -> Result<()> {
    match scenario.options.rules.filter(|&wanted| wanted != snapshot.rules()) {
        None => {}
        Some(Rules::LATEST) => snapshot.upgrade(),
        Some(wanted) => {
            let (own, latest) = (snapshot.rules(), Rules::LATEST.number());
            let cause = format!(
                "the snapshot was saved under {own}, and cannot go on under version {}: `rules` must be its own \
                     version or the latest, {latest}",
                wanted.number()
            );
            return Err(scenario.origins.get("rules").unwrap_or(file).error(cause));
        }
    }
    Ok(())
}

/// For a game's own save: its agents keep the orders that they have.
fn idle_plan(sim: &Simulation) -> RunPlan {
    RunPlan {
        level: LevelFacts::default(),
        seed: 0,
        on_arrival: OnArrival::Stay,
        ticks: None,
        pool: TargetPool::Shared(Vec::new()),
        targets: vec![None; sim.agent_count()],
        events: Vec::new(),
    }
}
