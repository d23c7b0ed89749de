//! One tick of movement: agents propose, contests are arbitrated, and the winners' steps are committed.
//!
//! Arbitration is priority inheritance with backtracking (PIBT; Okumura, Machida, Défago and Tamura, 2022). The most
//! urgent agent takes its best tile. Whoever stands there inherits the urgency and must find another, and so on down a
//! [`chain`]. A chain is bounded by space, not by depth, which lets distant [`blocks`] of the world run at once with
//! one result for any number of threads. What reaches further, links and large [`bodies`], is settled first, in a
//! pass of its own.

mod blocks;
mod bodies;
mod chain;
mod commit;
mod corridor;
mod detour;
mod foes;
mod intent;
mod options;
mod plan;
mod propose;
mod scene;
mod scheduling;
mod steering;
mod swaps;
mod turns;
mod yielding;

use multiversion::multiversion;
use throng_jobs::{Executor, Scratch};

use blocks::Blocks;
use chain::{Arbiter, Workspace};
pub(crate) use commit::{Notice, Recording, Report};
use plan::{Plan, Plans};
pub(crate) use scene::Scene;
pub use scheduling::Scheduling;
pub use swaps::Swaps;

use crate::grid::Spot;
use crate::spatial::Slot;
use crate::{AgentId, Rect};

/// Up to this many agents are arbitrated in one pass. That is quicker than waking threads, and bounds no chain.
const FEW_MOVERS: u32 = 2048;

/// Working memory. Nothing in it affects a later tick.
#[derive(Debug, Default)]
pub(crate) struct Movement {
    /// By cluster.
    plans: Vec<Plan>,
    /// The clusters and lanes that are arbitrated before the blocks.
    first_pass: Vec<(usize, u64)>,
    blocks: Blocks,
    workspaces: Scratch<Workspace>,
    /// Where those who took a link came out, sorted.
    landings: Vec<(Slot, Spot)>,
    /// Agents that were stopped by one whom they may not push, and that one.
    contacts: std::sync::Mutex<Vec<(AgentId, AgentId)>>,
}

impl Movement {
    pub fn set_scheduling(&mut self, scheduling: Scheduling) {
        self.blocks.scheduling = scheduling;
    }

    /// Decides every contest, and moves the winners on the board.
    pub fn arbitrate(&mut self, scene: Scene<'_>, executor: &Executor) {
        let plans = Plans(&self.plans);
        let settle = |bounds: Option<Rect>, movers: &[(usize, u64)]| {
            self.workspaces.with(|workspace| {
                take_turns(Arbiter { scene, plans, bounds, workspace }, movers);
                if !workspace.contacts.is_empty() {
                    self.contacts.lock().expect("a panic ends the tick").append(&mut workspace.contacts);
                }
                std::mem::take(&mut workspace.landings)
            })
        };
        let are_few = self.plans.iter().map(|plan| plan.movers.count_ones()).sum::<u32>() <= FEW_MOVERS;
        let first = self.plans.iter().map(|plan| if are_few { plan.movers } else { plan.far_reaching });
        self.first_pass.clear();
        self.first_pass.extend(first.enumerate().filter(|&(_, lanes)| lanes != 0));
        self.landings = settle(None, &self.first_pass);
        self.landings.sort_unstable();
        if !are_few {
            self.blocks.run(scene.arena, &self.plans, scene.tick, executor, |bounds, movers| {
                settle(Some(bounds), movers);
            });
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn take_turns(mut arbiter: Arbiter<'_>, movers: &[(usize, u64)]) {
    arbiter.settle(movers);
}
