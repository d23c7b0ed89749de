//! Finds the intent of each agent that is ready for a step, and the pass that will arbitrate it.

use throng_jobs::Executor;

use super::blocks::Tiling;
use super::intent::{Intent, Mood};
use super::plan::{Decision, Plan};
use super::{Movement, Scene};
use crate::agents::Time;
use crate::direction::set_bits;
use crate::nav::NavChunk;
use crate::spatial::{LANES, Slot, Traits};

impl Movement {
    pub fn propose(&mut self, scene: Scene<'_>, executor: &Executor) {
        self.plans.resize_with(scene.arena.clusters.len(), Plan::default);
        let tiling = Tiling::new(&scene.arena.grid, scene.tick);
        executor.for_each(&mut self.plans, |cluster, plan| scene.propose(cluster, plan, tiling));
    }
}

impl Scene<'_> {
    fn propose(&self, cluster: usize, plan: &mut Plan, tiling: Tiling) {
        let agents = &self.arena.clusters[cluster];
        (plan.proposers, plan.movers, plan.far_reaching) = (0, 0, 0);
        plan.blocks.clear();
        if agents.walkers == 0 {
            return;
        }
        self.arena.clusters.get(cluster + 1).inspect(|next| next.prefetch());
        let next_tick = Time::of_tick(self.tick + 1);
        let is_ready = |lane: usize| (agents.due[lane] < next_tick) & (agents.moved_at[lane] != self.tick as u32);
        plan.proposers = agents.walkers & (0..LANES).fold(0, |lanes, lane| lanes | u64::from(is_ready(lane)) << lane);
        let mut sights = [None; LANES];
        for lane in set_bits(plan.proposers) {
            let spot = agents.spot[lane];
            let chunk: &NavChunk = self.navs[agents.nav[lane]].chunk(spot.chunk());
            chunk.prefetch(spot);
            sights[lane] = Some((self.glimpse(agents, lane), chunk));
        }
        for lane in set_bits(plan.proposers) {
            let (slot, bit) = (Slot::new(cluster, lane), 1 << lane);
            let (glimpse, chunk) = sights[lane].expect("each proposer was sighted");
            let (intent, leg) = self.walker_intent(slot, glimpse, chunk);
            (plan.intents[lane], plan.legs[lane]) = (intent, leg);
            plan.decide(lane, Decision::OPEN);
            if !intent.wants_a_step() {
                continue;
            } else if agents.traits[lane].contains(Traits::FLIES) && !intent.is(Mood::WANTS_LINK) {
                plan.decide(lane, Decision::moved(Some(intent.first)));
                continue;
            }
            plan.movers |= bit;
            if intent.is(Mood::LARGE | Mood::NEAR_LINK) || self.large_blocker(slot, intent).is_some() {
                plan.far_reaching |= bit;
                continue;
            }
            let block = tiling.block(agents.tile[lane]);
            match plan.blocks.iter_mut().find(|(other, _)| *other == block) {
                Some((_, lanes)) => *lanes |= bit,
                None => plan.blocks.push((block, bit)),
            }
        }
    }

    /// The large agent on the tile that a small one wants most.
    #[inline]
    pub(super) fn large_blocker(&self, slot: Slot, intent: Intent) -> Option<Slot> {
        if !self.arena.has_large_bodies() || intent.best.is_empty() {
            return None;
        }
        let (agents, lane) = self.agent(slot);
        self.arena
            .board
            .get(self.arena.grid.step(agents.spot[lane], intent.first))
            .filter(|&other| self.size(other) > 1)
    }
}
