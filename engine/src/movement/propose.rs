//! Finds the intent of each agent that is ready for a step, and the pass that will arbitrate it.

use multiversion::multiversion;
use throng_jobs::Executor;

use super::blocks::Tiling;
use super::intent::{HOPE_TICKS, Intent, Mood};
use super::plan::{Decision, Plan};
use super::steering::Steering;
use super::{Movement, Scene, turns};
use crate::agents::Time;
use crate::direction::set_bits;
use crate::nav::Stance;
use crate::prefetch::{prefetch, prefetch_all};
use crate::routing::{Glimpse, HintCell, Leg};
use crate::spatial::lanes::{each_lane, lanes_where};
use crate::spatial::{Columns, LANES, Slot, Traits, Way};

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
    scene.arena.clusters.get(cluster + 1).inspect(|next| next.prefetch_for_proposal());
    let (next_tick, tick) = (Time::of_tick(scene.tick + 1), scene.tick as u32);
    let is_ready = each_lane(|lane| {
        (lane < agents.len)
            & agents.traits[lane].contains(Traits::WALKS)
            & (agents.due[lane] < next_tick)
            & (agents.moved_at[lane] != tick)
    });
    let ready = lanes_where(|lane| is_ready[lane]);
    if ready == 0 {
        return;
    }
    prefetch_all(&plan.intents);
    prefetch_all(&plan.slacks);
    let sights = Sights::new(scene, agents, ready, tiling, &mut plan.blocks);
    plan.open(&is_ready);

    let (hints, steering) = (each_lane(|lane| sights.cells[lane].read()), scene.steering());
    let stances = each_lane(|lane| *sights.stances[lane]);
    let mut is_usual = [false; LANES];
    for lane in 0..LANES {
        let (stance, aim) = (stances[lane], (sights.across[lane], sights.down[lane]));
        let intent = Steering::intent(agents, lane, hints[lane], stance, stance.steps());
        plan.intents[lane] = Intent { first: steering.choose(agents, lane, intent.best, aim), ..intent }.pack();
        is_usual[lane] = !intent.best.is_empty() & stance.is_plain() & (agents.stalled[lane] < HOPE_TICKS);
    }
    let usual = ready & lanes_where(|lane| is_usual[lane] & (agents.way[lane] == Way::Open));
    (plan.proposers, plan.usual, plan.movers) = (ready, usual, usual);
    for lane in set_bits(ready & !usual) {
        let (intent, leg) = scene.walker_intent(Slot::new(cluster, lane));
        (plan.intents[lane], plan.legs[lane]) = (intent.pack(), leg);
        plan.movers |= u64::from(intent.wants_a_step()) << lane;
    }
    if scene.arena.has_flyers() || scene.arena.has_large_bodies() || scene.has_links {
        scene.set_apart(cluster, plan);
    }
    plan.slacks = each_lane(|lane| turns::slack(agents, lane, plan.intent(lane), tick));
    plan.blocks.retain_mut(|(_, lanes)| {
        *lanes &= plan.movers & !plan.far_reaching;
        *lanes != 0
    });
}

/// What a cluster's walkers see, by lane. The hints are only located, so that all can be on their way at once.
struct Sights<'a> {
    cells: [HintCell<'a>; LANES],
    across: [i32; LANES],
    down: [i32; LANES],
    stances: [&'a Stance; LANES],
}

impl<'a> Sights<'a> {
    /// Also lists the blocks that the `ready` lanes are in.
    #[inline(always)]
    fn new(
        scene: &Scene<'a>,
        agents: &Columns,
        ready: u64,
        tiling: Tiling,
        blocks: &mut Vec<(u32, u64)>,
    ) -> Sights<'a> {
        let mut sights = Sights {
            cells: [HintCell::NONE; LANES],
            across: [0; LANES],
            down: [0; LANES],
            stances: [&Stance::NONE; LANES],
        };
        let (goals, on_legs) = (&scene.routing.goals, ready & lanes_where(|lane| agents.leg[lane] != Leg::NONE));
        if on_legs != 0 {
            set_bits(ready & !on_legs)
                .filter_map(|lane| agents.route[lane])
                .for_each(|route| prefetch_all(&goals[route]));
        }
        // Few chunks and navs are in one cluster, so what they share is looked up once.
        let mut left = ready;
        while let Some(first) = set_bits(left).next() {
            let (chunk, nav) = (agents.spot[first].chunk(), agents.nav[first]);
            let lanes = left & lanes_where(|lane| (agents.spot[lane].chunk() == chunk) & (agents.nav[lane] == nav));
            let (stances, origin) = (&scene.navs[nav].chunk(chunk).stances, scene.arena.grid.origin(chunk));
            let mut see = |lane: usize, glimpse: Option<Glimpse<'a>>| {
                if let Some(Glimpse { cell, aim, .. }) = glimpse {
                    (sights.cells[lane], sights.across[lane], sights.down[lane]) = (cell, aim.0, aim.1);
                    sights.stances[lane] = &stances[agents.spot[lane].local()];
                    prefetch(sights.stances[lane]);
                }
            };
            if let Some(yard) = (lanes & on_legs != 0).then(|| scene.routing.yard(nav, chunk)).flatten() {
                for lane in set_bits(lanes & on_legs) {
                    see(lane, yard.follow(agents.leg[lane], agents.spot[lane]));
                }
            }
            for lane in set_bits(lanes & !on_legs) {
                let (spot, Some(route)) = (agents.spot[lane], agents.route[lane]) else { continue };
                let tile = crate::Tile::new(origin.x + spot.x() as i32, origin.y + spot.y() as i32, origin.z);
                see(lane, goals[route].glimpse(spot, tile));
            }
            match blocks.iter_mut().find(|(block, _)| *block == tiling.block(origin)) {
                Some((_, others)) => *others |= lanes,
                None => blocks.push((tiling.block(origin), lanes)),
            }
            left &= !lanes;
        }
        sights
    }
}

impl Scene<'_> {
    /// Moves the flyers, who contest nothing, and finds those who reach too far for a block.
    fn set_apart(&self, cluster: usize, plan: &mut Plan) {
        for lane in set_bits(plan.movers) {
            let (slot, intent) = (Slot::new(cluster, lane), plan.intent(lane));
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
