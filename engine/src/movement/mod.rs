//! One tick of movement: agents propose, contests are arbitrated, and the winners' steps are committed.
//!
//! Arbitration is priority inheritance with backtracking (PIBT; Okumura, Machida, Défago and Tamura, 2022). The most
//! urgent agent takes its best tile. Whoever stands there inherits the urgency and must find another, and so on down a
//! [`chain`]. A chain is bounded by space, not by depth, which lets distant [`blocks`] of the world run at once with
//! one result for any number of threads. Each block begins with a [`surge`] of those who need no chain. What reaches
//! further than a block, links and large [`bodies`], is settled first, in a pass of its own.

mod blockers;
mod blocks;
mod bodies;
mod chain;
mod commit;
mod corridor;
mod detour;
mod intent;
mod options;
mod plan;
mod propose;
mod run;
mod scene;
mod scheduling;
mod sights;
mod steering;
mod surge;
mod swaps;
mod tiling;
mod turns;
mod yielding;

use throng_jobs::{Executor, Scratch};

use blocks::Blocks;
use chain::{Arbiter, Workspace};
pub(crate) use commit::{Recording, Report};
use plan::Ledger;
pub(crate) use scene::Scene;
pub use scheduling::Scheduling;
pub use swaps::Swaps;
use tiling::Tiling;
use turns::Turn;

use crate::AgentId;
use crate::base::direction::set_bits;
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;

/// Up to this many agents are arbitrated in one pass. That is quicker than waking threads, and bounds no chain.
const FEW_MOVERS: u32 = 2048;

/// Working memory. Nothing in it affects a later tick.
#[derive(Debug, Default)]
pub(crate) struct Movement {
    ledger: Ledger,
    mover_count: u32,
    blocks: Blocks,
    /// By batch of clusters.
    reports: Vec<Report>,
    workspaces: Scratch<Workspace>,
    /// Where those who took a link came out, sorted.
    landings: Vec<(Slot, TileIndex)>,
    /// Agents that were stopped by one whom they may not push, and that one.
    contacts: std::sync::Mutex<Vec<(AgentId, AgentId)>>,
}

impl Movement {
    pub fn set_scheduling(&mut self, scheduling: Scheduling) {
        self.blocks.scheduling = scheduling;
    }

    /// Settles the contests that reach far, or all if they are few, and sorts the others into blocks.
    pub fn first_pass(&mut self, scene: Scene<'_>) {
        let plans = self.ledger.plans();
        self.mover_count = plans.rolls.iter().map(|roll| roll.movers.count_ones()).sum();
        let are_few = self.mover_count <= FEW_MOVERS;
        let movers = plans.rolls.iter().enumerate().flat_map(|(cluster, roll)| {
            set_bits(if are_few { roll.movers } else { roll.far_reaching }).map(move |lane| Slot::new(cluster, lane))
        });
        self.landings = self.workspaces.with(|workspace| {
            workspace.turns.list(movers.map(|slot| Turn::new(plans.rank(slot), slot)));
            let tile_index_of = |slot: Slot| scene.arena.clusters[slot.cluster()].tile_index[slot.lane()];
            Arbiter { scene, plans, bounds: None, workspace }.take_turns(tile_index_of);
            self.contacts.get_mut().expect("a panic ends the tick").append(&mut workspace.contacts);
            std::mem::take(&mut workspace.landings)
        });
        self.landings.sort_unstable();
        self.blocks.clear();
        if !are_few {
            self.blocks.fill(plans, Tiling::new(&scene.arena.grid, scene.tick));
        }
    }

    /// Decides the contests in the blocks, and moves the winners on the board.
    pub fn arbitrate(&mut self, scene: Scene<'_>, executor: &Executor) {
        let (plans, tiling) = (self.ledger.plans(), Tiling::new(&scene.arena.grid, scene.tick));
        self.blocks.run(scene.arena, plans, tiling, executor, |block| {
            self.workspaces.with(|workspace| {
                surge::surge(&scene, plans, block, &mut workspace.surge, &mut workspace.turns);
                let tile_index_of = |slot| block.tile_index(plans.bid(slot));
                Arbiter { scene, plans, bounds: Some(block.bounds), workspace }.take_turns(tile_index_of);
                if !workspace.contacts.is_empty() {
                    self.contacts.lock().expect("a panic ends the tick").append(&mut workspace.contacts);
                }
            });
        });
    }
}
