//! One tick of movement: agents propose, contests are arbitrated, and the winners' steps are committed.
//!
//! Arbitration is priority inheritance with backtracking (PIBT; Okumura, Machida, Défago and Tamura, 2022). The most
//! urgent agent takes its best tile. Whoever stands there inherits the urgency and must find another, and so on down a
//! chain. A chain is bounded by space, not by depth, which lets distant blocks of the world run at once with
//! one result for any number of threads. Each block begins with a surge of those who need no chain. What reaches
//! further than a block, links and large bodies, is settled first, in a pass of its own.

mod arbitrate;
mod commit;
mod intent;
mod proposals;
mod propose;
mod scene;
mod swaps;
mod tiling;

use throng_jobs::{Executor, Scratch};

use arbitrate::blocks::Blocks;
use arbitrate::order::Turn;
use arbitrate::pibt::{Arbiter, Workspace};
pub use arbitrate::scheduling::Scheduling;
pub(crate) use commit::{MovementReport, ReportOptions};
use proposals::Ledger;
pub(crate) use scene::Scene;
pub use swaps::Swaps;
use tiling::Tiling;

use crate::AgentId;
use crate::base::direction::set_bits;
use crate::base::grid::{Grid, TileIndex};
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
    reports: Vec<MovementReport>,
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

    /// Settles the contests that reach far, or all if they are few.
    pub fn arbitrate_serially(&mut self, scene: Scene<'_>) {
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
    }

    /// Sorts the movers that are left into blocks.
    pub fn bin_movers(&mut self, grid: &Grid, tick: u64) {
        self.blocks.clear();
        if self.mover_count > FEW_MOVERS {
            self.blocks.fill(self.ledger.plans(), Tiling::new(grid, tick));
        }
    }

    /// Decides the contests in the blocks, and moves the winners on the board.
    pub fn arbitrate_blocks(&mut self, scene: Scene<'_>, executor: &Executor) {
        let (plans, tiling) = (self.ledger.plans(), Tiling::new(&scene.arena.grid, scene.tick));
        self.blocks.run(scene.arena, plans, tiling, executor, |block| {
            self.workspaces.with(|workspace| {
                arbitrate::free_moves::surge(&scene, plans, block, &mut workspace.surge, &mut workspace.turns);
                let tile_index_of = |slot| block.tile_index(plans.bid(slot));
                Arbiter { scene, plans, bounds: Some(block.bounds), workspace }.take_turns(tile_index_of);
                if !workspace.contacts.is_empty() {
                    self.contacts.lock().expect("a panic ends the tick").append(&mut workspace.contacts);
                }
            });
        });
    }
}
