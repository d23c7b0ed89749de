//! One tick of movement: agents propose steps, contests for tiles are arbitrated, and the winners' steps are committed.
//!
//! | Stage | Entry point | Runs | Writes |
//! |---|---|---|---|
//! | [`propose`] | [`Movement::propose`] | By cluster, in parallel | Each agent's [`intent`], among the [`proposals`] |
//! | [`arbitrate`] | [`Movement::arbitrate_serially`] | On one thread | The occupancy grid, and each agent's decision |
//! | | [`Movement::bin_movers`] | On one thread | The list of each block's movers |
//! | | [`Movement::arbitrate_blocks`] | By block, in parallel | The occupancy grid, and each agent's decision |
//! | [`commit`] | [`Movement::commit`] | By cluster, in parallel | The agents' columns, traffic, and the report |
//!
//! A tick calls all five, in this order. Between arbitration and the commit, the occupancy grid shows where agents
//! will stand, and their columns still show where they stood.
//!
//! # What decides results
//!
//! Some parts look like optimisations, and yet choose who moves where. Stored replays depend on each of these:
//!
//! - the numbers of [`MovementRules`](crate::rules::MovementRules), even the limit of the serial pass;
//! - the [`tiling`] into blocks, its shift from tick to tick, and the order of its colours;
//! - whether a block's queues stand, and who dozes;
//! - the free-move pass, which lets agents step out of turn, and the [`bid`]s that it reads;
//! - the dither and the random tie-break of steering, and the bits of an id that a [`rank`] holds.
//!
//! These only speed things up, and may change freely:
//!
//! - the vector proposal and the fast chain loop, which `tests.rs` holds equal to their plain forms;
//! - the gather buffer, every prefetch, the size of a batch, and sorting turns a quarter at a time;
//! - which thread runs a block and when, as long as neighbours run in the order of their colours;
//! - whether the commit releases reservations by agent or by chunk.
//!
//! After the commit, [`rest`] looks at those who are held up. What that keeps from tick to tick is part of the crowd.

pub(crate) mod arbitrate;
mod bid;
mod commit;
#[cfg(test)]
mod fast_paths;
pub(crate) mod intent;
mod one_way;
pub(crate) mod proposals;
mod propose;
mod rank;
mod report;
pub(crate) mod rest;
pub(crate) mod scene;
mod swaps;
#[cfg(test)]
mod tests;
mod tiling;

use throng_jobs::Executor;

pub use arbitrate::Scheduling;
use arbitrate::{Arbitration, Queueing};
use commit::Committer;
use proposals::ProposalStore;
pub(crate) use propose::{breached_anchor, stairs_ahead};
pub(crate) use report::{MovementReport, ReportOptions};
use rest::watch::Watch;
pub(crate) use scene::{CrowdView, MovementScene};
pub use swaps::Swaps;
use tiling::Tiling;

use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::Arena;
use crate::base::direction::Dirs;
use crate::base::grid::Grid;
use crate::base::slot::Slot;
use crate::routing::GoalRegistry;
use crate::rules::v1::arbitration::AlwaysPush;
use crate::world::nav::Navs;

/// The working memory of the three stages.
///
/// Threads write the occupancy grid through atomics, which a shared borrow would allow. The entry points that do so
/// borrow it mutably all the same, so that a job that calls them must declare the write.
#[derive(Debug, Default)]
pub(crate) struct Movement {
    proposals: ProposalStore,
    /// The slot of each step's agent, through all joint plans.
    plan_slots: Vec<Slot>,
    arbitration: Arbitration,
    committer: Committer,
}

impl Movement {
    pub fn set_scheduling(&mut self, scheduling: Scheduling) {
        self.arbitration.set_scheduling(scheduling);
    }

    /// Finds the intent of each agent that is ready for a step.
    pub fn propose(&mut self, scene: MovementScene<'_>, arena: &Arena, executor: &Executor) {
        let planned = scene.crowd.knots.plans.iter().flatten();
        self.plan_slots.clear();
        self.plan_slots.extend(planned.map(|step| arena.slot(step.agent).expect("plans were reviewed")));
        propose::propose(&scene, &arena.occupancy, &mut self.proposals, executor);
    }

    /// Settles the contests that can reach beyond a block's margin, or all contests if there are few.
    pub fn arbitrate_serially(&mut self, scene: MovementScene<'_>, occupancy: &mut OccupancyGrid) {
        let proposals = self.proposals.by_slot();
        match scene.rest {
            Some(_) => self.arbitration.run_serial_pass::<Queueing>(scene, occupancy, proposals, &self.plan_slots),
            None => self.arbitration.run_serial_pass::<AlwaysPush>(scene, occupancy, proposals, &[]),
        }
    }

    /// Sorts the movers that the serial pass has left into their blocks.
    pub fn bin_movers(&mut self, grid: &Grid, tick: u64) {
        self.arbitration.bin_movers(self.proposals.by_slot(), Tiling::new(grid, tick));
    }

    /// Settles the contests within each block.
    pub fn arbitrate_blocks(&mut self, scene: MovementScene<'_>, occupancy: &mut OccupancyGrid, executor: &Executor) {
        let proposals = self.proposals.by_slot();
        match scene.rest {
            Some(_) => self.arbitration.run_blocks::<Queueing>(scene, occupancy, proposals, executor),
            None => self.arbitration.run_blocks::<AlwaysPush>(scene, occupancy, proposals, executor),
        }
    }

    /// Whether this tick had too many movers for the serial pass.
    pub fn has_run_blocks(&self) -> bool {
        self.arbitration.needs_blocks
    }

    /// Writes the steps into the agents' columns, releases the reserved tiles, and adds the tick's outcome to `report`.
    pub fn commit(
        &mut self,
        arena: &mut Arena,
        (navs, goals): (&Navs, &GoalRegistry),
        options: ReportOptions,
        watch: Option<Watch<'_>>,
        executor: &Executor,
        report: &mut MovementReport,
    ) {
        self.arbitration.drop_claims(&arena.occupancy);
        let (landings, mover_count) = (self.arbitration.landings(), self.arbitration.mover_count());
        let inputs = commit::CommitInputs { navs, goals, landings, mover_count, options, watch };
        self.committer.commit(inputs, arena, &mut self.proposals, executor, report);
        self.arbitration.drain_contacts(&mut report.contacts);
        if watch.is_some() {
            // An agent can have a second turn, when one behind it asks it to go on.
            report.contacts.sort_unstable();
            report.contacts.dedup_by_key(|&mut (agent, _)| agent);
            // A contact is reported in every tick, so its agent must not doze.
            for &(agent, _) in &report.contacts {
                let slot = arena.slot(agent).expect("it has just had its turn");
                arena.clusters[slot.cluster()].awaited[slot.lane()] = Dirs::NONE;
            }
        }
    }
}
