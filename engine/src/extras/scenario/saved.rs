//! A run in a snapshot. What the runner knows beyond the simulation is the payload.

use std::path::Path;

use super::description::{Change, Scenario};
use super::error::{Origin, Result};
use super::options::OnArrival;
use super::runner::{LevelFacts, Plan, Runner};
use super::targets::Pool;
use crate::base::codec::{Decoded, Reader, Writer};
use crate::{EventKinds, Executor, Rules, SaveError, Simulation, Snapshot, Tile};

/// Tells a runner's payload from a game's. Another layout would get another tag.
const TAG: &[u8; 8] = b"THRRUN01";
/// The same after an origin, for a run whose origin is not zero.
const TAG_WITH_ORIGIN: &[u8; 8] = b"THRRUN02";

impl Runner {
    /// The run as it stands. [`Options::load`](super::Options::load) goes on from it once it is saved.
    pub fn snapshot(&self) -> Snapshot {
        let Plan { seed, on_arrival, pool, targets, .. } = &self.plan;
        // A game may have spawned more agents through the runner.
        let (mut out, mut targets) = (Writer(TAG.to_vec()), targets.clone());
        if self.origin() != Tile::default() {
            out = Writer(TAG_WITH_ORIGIN.to_vec());
            out.put(&self.origin());
        }
        targets.resize(targets.len().max(self.simulation().agent_count()), None);
        out.put(&(self.arrival_count, seed, on_arrival, pool, targets));
        out.list(&self.pending, |change, out| out.put(&(change.tick, &change.block, &change.open)));
        let mut snapshot = self.simulation().snapshot();
        *snapshot.payload_mut() = out.0;
        snapshot
    }
}

impl Scenario {
    pub(super) fn resume(&self, path: &Path, executor: Executor) -> Result<Runner> {
        let origin = Origin::file(path);
        let mut snapshot = Snapshot::load(path).map_err(|error| match error {
            SaveError::Io(error) => origin.error(error).named_at(&self.origin("load")),
            error => origin.error(error),
        })?;
        self.apply_rules(&mut snapshot, &origin)?;
        let payload = std::mem::take(snapshot.payload_mut());
        let mut sim = Simulation::from_snapshot(snapshot);
        let (arrival_count, mut plan) = match payload.split_first_chunk() {
            Some((tag @ (TAG | TAG_WITH_ORIGIN), bytes)) => {
                read_plan(tag, Reader(bytes), &sim, &origin).map_err(|it| origin.error(SaveError::from(it)))?
            }
            _ => (sim.counters().arrivals, idle_plan(&sim)),
        };
        plan.ticks = self.options.run_ticks(plan.on_arrival).map(|ticks| ticks.saturating_add(sim.tick()));
        sim.set_executor(executor);
        sim.set_events(EventKinds::ARRIVED);
        sim.set_backend(self.options.backend.unwrap_or_default())?;
        let mut runner = Runner::new(sim, plan)?;
        runner.arrival_count = arrival_count;
        Ok(runner)
    }

    /// A snapshot can keep its rules, or be upgraded to the latest.
    fn apply_rules(&self, snapshot: &mut Snapshot, file: &Origin) -> Result<()> {
        match self.options.rules.filter(|&wanted| wanted != snapshot.rules()) {
            None => {}
            Some(Rules::LATEST) => snapshot.upgrade(),
            Some(wanted) => {
                let (own, latest) = (snapshot.rules(), Rules::LATEST.number());
                let cause = format!(
                    "the snapshot was saved under {own}, and cannot go on under version {}: `rules` must be its own \
                     version or the latest, {latest}",
                    wanted.number()
                );
                return Err(self.origins.get("rules").unwrap_or(file).error(cause));
            }
        }
        Ok(())
    }
}

/// Returns the count of arrivals too.
fn read_plan(tag: &[u8; 8], mut input: Reader<'_>, sim: &Simulation, origin: &Origin) -> Decoded<(u64, Plan)> {
    let first_tile = if tag == TAG_WITH_ORIGIN { input.take()? } else { Tile::default() };
    let arrival_count = input.counter()?;
    let plan = Plan {
        level: LevelFacts { origin: first_tile, ..LevelFacts::default() },
        ticks: None,
        seed: input.take()?,
        on_arrival: input.take()?,
        pool: input.take_if("the goals' region", |pool| match pool {
            Pool::Tiles(region) => region.is_sound(sim.bounds()),
            Pool::Shared(_) => pool.areas().all(|area| area.clamped(sim.bounds()) == area),
        })?,
        targets: input.take_if("the number of agents", |targets: &Vec<_>| targets.len() >= sim.agent_count())?,
        changes: input.list(|input| {
            input.take().map(|(tick, block, open)| Change { tick, block, open, origin: origin.clone() })
        })?,
    };
    input.finish().map(|()| (arrival_count, plan))
}

/// For a game's own save: its agents keep the orders that they have.
fn idle_plan(sim: &Simulation) -> Plan {
    let (level, seed, ticks, changes) = Default::default();
    let (on_arrival, pool, targets) = (OnArrival::Stay, Pool::Shared(Vec::new()), vec![None; sim.agent_count()]);
    Plan { level, seed, on_arrival, ticks, pool, targets, changes }
}
