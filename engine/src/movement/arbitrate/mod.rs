//! The second stage: settles the contests for tiles, and moves the winners on the occupancy grid.
//!
//! Movers take [`turns`], in the [`order`] of their ranks. In its turn an agent takes its best tile, and whoever stands
//! there must find another, and so on down a chain: that is [`pibt`]. A chain is bounded by space, not by depth, which
//! lets distant [`blocks`] of the world run at once, with one result for any number of threads. There are two passes:
//!
//! 1. The *serial pass* has no bounds. It takes the steps of joint [`plans`], and settles what can reach further than
//!    a block's margin, which is [`links`]. If there are few movers it settles all of them, and no block runs.
//! 2. Each block moves its large [`bodies`], lets all who need no chain make their [`free_moves`], and then gives the others their turns.
//!
//! Which pass an agent is in decides results, as the first goes before the second and knows no free moves.

pub(crate) mod blockers;
mod blocks;
mod bodies;
pub(crate) mod chain;
pub(crate) mod clearing;
mod corridor;
mod fast_chain;
mod free_moves;
pub(crate) mod links;
mod order;
pub(crate) mod pibt;
mod plans;
mod policy;
mod queues;
pub(crate) mod reservations;
mod scheduling;
mod sidestep;
mod turns;
mod yielding;

use std::sync::Mutex;

use throng_jobs::{Executor, Scratch};

use blocks::BlockSchedule;
use free_moves::FreeMoveScratch;
use order::{RankedSlot, TurnOrder};
use pibt::{Arbiter, ArbiterScratch, Policy};
pub(super) use policy::Queueing;
use reservations::ReservationTable;
pub use scheduling::Scheduling;

use super::proposals::Proposals;
use super::scene::MovementScene;
use super::tiling::Tiling;
use crate::AgentId;
use crate::agents::occupancy::OccupancyGrid;
use crate::base::direction::set_bits;
use crate::base::grid::TileIndex;
use crate::base::simd::lanes_where;
use crate::base::slot::Slot;

/// The working memory of one thread.
#[derive(Debug, Default)]
struct PassScratch {
    order: TurnOrder,
    free_moves: FreeMoveScratch,
    arbiter: ArbiterScratch,
}

/// The working memory of both passes, and what they leave for the commit.
#[derive(Debug, Default)]
pub(super) struct Arbitration {
    mover_count: u32,
    /// Whether this tick's serial pass has left movers to the blocks.
    pub needs_blocks: bool,
    blocks: BlockSchedule,
    scratch: Scratch<PassScratch>,
    landings: Vec<(Slot, TileIndex)>,
    contacts: Mutex<Vec<(AgentId, AgentId)>>,
    /// The tiles that are reserved for an agent that does not stand on them.
    claims: Mutex<Vec<TileIndex>>,
}

impl Arbitration {
    pub fn set_scheduling(&mut self, scheduling: Scheduling) {
        self.blocks.scheduling = scheduling;
    }

    /// `plan_slots` has the agent of each step of each plan.
    pub fn run_serial_pass<P: Policy>(
        &mut self,
        scene: MovementScene<'_>,
        occupancy: &OccupancyGrid,
        proposals: Proposals<'_>,
        plan_slots: &[Slot],
    ) {
        self.mover_count = proposals.masks.iter().map(|masks| masks.movers.count_ones()).sum();
        self.needs_blocks = self.mover_count > scene.rules.one_pass_movers;
        let movers = proposals.masks.iter().enumerate().flat_map(|(cluster, masks)| {
            let lanes = if self.needs_blocks { masks.far_reaching } else { masks.movers };
            set_bits(lanes).map(move |lane| Slot::new(cluster, lane))
        });
        self.landings = self.scratch.with(|PassScratch { order, arbiter: scratch, .. }| {
            order.fill(movers.clone().map(|slot| RankedSlot::new(proposals.rank(slot), slot)));
            let table = ReservationTable { scene, occupancy, proposals, bounds: None };
            if P::QUEUES_STAND {
                scratch.counterflow.find(&table, movers);
            }
            let arbiter = &mut Arbiter::<P>::new(table, scratch);
            plans::take_steps(arbiter, plan_slots);
            turns::take_turns(arbiter, order, |slot| scene.tile_index(slot));
            scratch.counterflow.clear();
            self.claims.get_mut().expect("a panic ends the tick").append(&mut scratch.claims);
            self.contacts.get_mut().expect("a panic ends the tick").append(&mut scratch.contacts);
            std::mem::take(&mut scratch.landings)
        });
        self.landings.sort_unstable();
    }

    pub fn bin_movers(&mut self, proposals: Proposals<'_>, tiling: Tiling) {
        self.blocks.clear();
        if self.needs_blocks {
            self.blocks.fill(proposals, tiling);
        }
    }

    pub fn run_blocks<P: Policy>(
        &mut self,
        scene: MovementScene<'_>,
        occupancy: &OccupancyGrid,
        proposals: Proposals<'_>,
        executor: &Executor,
    ) {
        self.blocks.run(&scene, occupancy, proposals, executor, |block| {
            self.scratch.with(|PassScratch { order, free_moves, arbiter: scratch }| {
                let table = ReservationTable { scene, occupancy, proposals, bounds: Some(block.bounds) };
                let arbiter = &mut Arbiter::<P>::new(table, scratch);
                if scene.crowd.has_large_bodies {
                    let large = block.movers.iter().flat_map(|&(cluster, lanes)| {
                        let sizes = &scene.crowd.clusters[cluster].size;
                        set_bits(lanes & lanes_where(|lane| sizes[lane] > 1)).map(move |lane| Slot::new(cluster, lane))
                    });
                    order.fill(large.map(|slot| RankedSlot::new(proposals.rank(slot), slot)));
                    turns::take_turns(arbiter, order, |slot| scene.tile_index(slot));
                }
                arbiter.queues_stand =
                    free_moves::make_free_moves(&scene, occupancy, proposals, block, free_moves, order);
                // The bids are in the cache, and the agents' columns are not.
                turns::take_turns(arbiter, order, |slot| block.tile_index(proposals.bid(slot)));
                if !scratch.claims.is_empty() {
                    self.claims.lock().expect("a panic ends the tick").append(&mut scratch.claims);
                }
                if !scratch.contacts.is_empty() {
                    self.contacts.lock().expect("a panic ends the tick").append(&mut scratch.contacts);
                }
            });
        });
    }

    /// Frees the tiles that were only claimed.
    pub fn drop_claims(&mut self, occupancy: &OccupancyGrid) {
        self.claims.get_mut().expect("a panic ends the tick").drain(..).for_each(|tile| occupancy.set(tile, None));
    }

    /// How many agents contested a step in this tick.
    pub fn mover_count(&self) -> u32 {
        self.mover_count
    }

    /// Where each agent that took a link came out, sorted by slot.
    pub fn landings(&self) -> &[(Slot, TileIndex)] {
        &self.landings
    }

    /// Hands over each agent that was stopped by one whom it may not push, and that one.
    pub fn drain_contacts(&mut self, into: &mut Vec<(AgentId, AgentId)>) {
        into.append(self.contacts.get_mut().expect("a panic ends the tick"));
    }
}
