//! Finds the intent of each agent that is ready for a step, and the pass that will arbitrate it.

use multiversion::multiversion;
use throng_jobs::Executor;

use super::blocks::Tiling;
use super::intent::{Intent, Mood};
use super::plan::{Decision, Plan};
use super::{Movement, Scene};
use crate::agents::Time;
use crate::direction::set_bits;
use crate::nav::NavChunk;
use crate::prefetch::prefetch_all;
use crate::routing::Leg;
use crate::spatial::{LANES, Slot, Traits};

impl Movement {
    pub fn propose(&mut self, scene: Scene<'_>, executor: &Executor) {
        self.plans.resize_with(scene.arena.clusters.len(), Plan::default);
        let tiling = Tiling::new(&scene.arena.grid, scene.tick);
        executor.for_each(&mut self.plans, |cluster, plan| propose(&scene, cluster, plan, tiling));
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn propose(scene: &Scene<'_>, cluster: usize, plan: &mut Plan, tiling: Tiling) {
    let agents = &scene.arena.clusters[cluster];
    (plan.proposers, plan.usual, plan.movers, plan.far_reaching) = (0, 0, 0, 0);
    plan.blocks.clear();
    if agents.walkers == 0 {
        return;
    }
    let (next_tick, tick) = (Time::of_tick(scene.tick + 1), scene.tick as u32);
    let ready = agents.walkers & lanes_where(|lane| (agents.due[lane] < next_tick) & (agents.moved_at[lane] != tick));
    let on_legs = lanes_where(|lane| agents.leg[lane] != Leg::NONE);
    if on_legs != 0 {
        set_bits(ready & !on_legs)
            .filter_map(|lane| agents.route[lane])
            .for_each(|route| prefetch_all(&scene.routing.goals[route]));
    }

    // All loads are started before any is waited for.
    let mut sights = [None; LANES];
    for lane in set_bits(ready & on_legs).chain(set_bits(ready & !on_legs)) {
        let spot = agents.spot[lane];
        let chunk: &NavChunk = scene.navs[agents.nav[lane]].chunk(spot.chunk());
        chunk.prefetch(spot);
        sights[lane] = scene.glimpse(agents, lane).map(|glimpse| (glimpse, chunk));
    }
    scene.arena.clusters.get(cluster + 1).inspect(|next| next.prefetch());
    let mut usual = 0;
    for lane in set_bits(ready) {
        if let Some((glimpse, chunk)) = sights[lane]
            && let Some(intent) = scene.usual_intent(Slot::new(cluster, lane), glimpse, chunk)
        {
            plan.intents[lane] = intent;
            usual |= 1 << lane;
        }
        plan.decide(lane, Decision::OPEN);
    }
    (plan.proposers, plan.usual, plan.movers) = (ready, usual, usual);
    for lane in set_bits(ready & !usual) {
        (plan.intents[lane], plan.legs[lane]) = scene.walker_intent(Slot::new(cluster, lane));
        plan.movers |= u64::from(plan.intents[lane].wants_a_step()) << lane;
    }
    if scene.arena.has_flyers() || scene.arena.has_large_bodies() || scene.has_links {
        scene.set_apart(cluster, plan);
    }

    let blocks: [u32; LANES] = std::array::from_fn(|lane| tiling.block(agents.tile[lane]));
    let mut left = plan.movers & !plan.far_reaching;
    while let Some(&block) = blocks.get(left.trailing_zeros() as usize) {
        let lanes = left & lanes_where(|lane| blocks[lane] == block);
        plan.blocks.push((block, lanes));
        left &= !lanes;
    }
}

#[inline(always)]
fn lanes_where(holds: impl Fn(usize) -> bool) -> u64 {
    /// Gathers the low bits of eight bytes in the top one.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bytes = [0; LANES];
    for (lane, byte) in bytes.iter_mut().enumerate() {
        *byte = u8::from(holds(lane));
    }
    bytes
        .as_chunks()
        .0
        .iter()
        .rev()
        .fold(0, |lanes, &eight| lanes << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}

impl Scene<'_> {
    /// Moves the flyers, who contest nothing, and finds those who reach too far for a block.
    fn set_apart(&self, cluster: usize, plan: &mut Plan) {
        for lane in set_bits(plan.movers) {
            let (slot, intent) = (Slot::new(cluster, lane), plan.intents[lane]);
            if self.has(slot, Traits::FLIES) && !intent.is(Mood::WANTS_LINK) {
                plan.decide(lane, Decision::moved(Some(intent.first)));
                plan.movers &= !(1 << lane);
            } else if intent.is(Mood::LARGE | Mood::NEAR_LINK) || self.large_blocker(slot, intent).is_some() {
                plan.far_reaching |= 1 << lane;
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
