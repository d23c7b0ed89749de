//! Finds the intent of each agent that is ready for a step, and the pass that will arbitrate it.

use multiversion::multiversion;
use smallvec::SmallVec;
use throng_jobs::Executor;

use super::gather::{Beacons, Sights};
use super::steering::{Bearing, Steering};
use crate::agents::description::Time;
use crate::agents::store::AgentColumns;
use crate::base::direction::set_bits;
use crate::base::grid::CHUNK_SIDE;
use crate::base::prefetch::prefetch;
use crate::base::simd::{LANES, each_lane, lanes_where};
use crate::base::slot::Slot;
use crate::movement::arbitrate::free_moves::Bid;
use crate::movement::arbitrate::order::Rank;
use crate::movement::intent::{HOPE_TICKS, Intent, Mood, PackedIntent};
use crate::movement::proposals::{Batch, Decision, Plan, Roll};
use crate::movement::tiling::Tiling;
use crate::movement::{Movement, Scene};
use crate::routing::{ExitPortal, PREFETCH_BATCH, PendingLookUp};

/// Proposers that need more than a hint: at a new chunk, near the goal, lost or long stalled.
type Unusual = SmallVec<[Slot; PREFETCH_BATCH]>;

impl Movement {
    pub fn propose(&mut self, scene: Scene<'_>, executor: &Executor) {
        self.ledger.resize(scene.arena.clusters.len());
        let (tiling, mut batches) =
            (Tiling::new(&scene.arena.grid, scene.tick), self.ledger.batches().collect::<Vec<_>>());
        executor.for_each(&mut batches, |_, batch| propose(&scene, batch, tiling));
    }
}

/// Each cluster is steered one turn after its hints were located, and two after its columns were asked for.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn propose(scene: &Scene<'_>, batch: &mut Batch<'_>, tiling: Tiling) {
    let clusters = &scene.arena.clusters[batch.first..][..batch.rolls.len()];
    let (mut beacons, mut sights) = (Beacons::new(), [Sights::new(), Sights::new()]);
    let mut unusual = Unusual::new();
    for turn in 0..=clusters.len() {
        if let Some((agents, roll)) = clusters.get(turn).zip(batch.rolls.get_mut(turn)) {
            scene.arena.clusters.get(batch.first + turn + 2).inspect(|later| prefetch(&later.walkers));
            call_the_roll(scene, agents, roll);
            if roll.proposers | roll.drowsy != 0 {
                sights[turn % 2].look(scene, &mut beacons, agents, tiling, roll);
            }
        }
        if let Some(next) = clusters.get(turn + 1).filter(|next| next.walkers != 0) {
            next.prefetch_for_proposal();
        }
        if let Some(turn) =
            turn.checked_sub(1).filter(|&turn| batch.rolls[turn].proposers | batch.rolls[turn].drowsy != 0)
        {
            steer(scene, &sights[turn % 2], tiling, batch.plan(turn));
            let roll = &batch.rolls[turn];
            for lane in set_bits(roll.proposers & !roll.usual) {
                unusual.push(Slot::new(batch.first + turn, lane));
                if unusual.len() == PREFETCH_BATCH {
                    steer_singly(scene, &mut unusual, tiling, batch);
                }
            }
        }
    }
    steer_singly(scene, &mut unusual, tiling, batch);
    let may_reach_far = scene.arena.has_flyers() || scene.arena.has_large_bodies() || scene.has_links;
    for index in 0..clusters.len() {
        let mut plan = batch.plan(index);
        if may_reach_far {
            scene.set_apart(&mut plan);
        }
        let in_blocks = plan.roll.movers & !plan.roll.far_reaching;
        plan.roll.blocks.iter_mut().for_each(|(_, lanes)| *lanes &= in_blocks);
    }
}

/// Finds the walkers that are ready for a step, and those that could be pushed into one.
#[inline(always)]
fn call_the_roll(scene: &Scene<'_>, agents: &AgentColumns, roll: &mut Roll) {
    (roll.proposers, roll.drowsy, roll.busy, roll.usual, roll.movers, roll.far_reaching) = (0, 0, 0, 0, 0, 0);
    roll.walkers = agents.walkers;
    roll.blocks.clear();
    if agents.walkers != 0 {
        let next_tick = Time::of_tick(scene.tick + 1);
        let has_not_moved = lanes_where(|lane| agents.moved_at[lane] != scene.tick as u32);
        roll.proposers = agents.walkers & has_not_moved & lanes_where(|lane| agents.due[lane] < next_tick);
    }
    if roll.proposers != agents.walkers {
        let (others, can_step) = (agents.walkers & !roll.proposers, lanes_where(|lane| scene.can_step(agents, lane)));
        (roll.drowsy, roll.busy) = (others & can_step, others & !can_step);
    }
}

#[inline(always)]
fn steer(scene: &Scene<'_>, sights: &Sights<'_>, tiling: Tiling, mut plan: Plan<'_>) {
    let (agents, steering, side) = (&scene.arena.clusters[plan.cluster], scene.steering(), CHUNK_SIDE as u16);
    let (flow_cells, tile_flags) = sights.read();
    let (ids, locals) =
        (each_lane(|lane| agents.id[lane].0 as u16), each_lane(|lane| agents.tile_index[lane].local() as u16));
    let half = |pairs: &[u32; LANES], axis: usize| each_lane(|lane| (pairs[lane] >> (16 * axis)) as u16);
    let (lefts, tops) = (half(&sights.origins, 0), half(&sights.origins, 1));
    let (lows, highs) =
        ([half(&sights.lows, 0), half(&sights.lows, 1)], [half(&sights.highs, 0), half(&sights.highs, 1)]);
    let is_on_leg = each_lane(|lane| agents.exit_portal[lane] != ExitPortal::NONE);
    let (mut quarters, mut bonuses, mut bids, mut is_usual) =
        ([[0; LANES]; 4], [0; LANES], [Bid::default(); LANES], [false; LANES]);
    for lane in 0..LANES {
        let toward =
            |axis: usize, at: u16| at.max(lows[axis][lane]).min(highs[axis][lane]).wrapping_sub(at).cast_signed();
        let (tile_flags, aim) = (
            tile_flags[lane],
            [toward(0, lefts[lane] + locals[lane] % side), toward(1, tops[lane] + locals[lane] / side)],
        );
        let mut intent =
            Steering::intent(agents, lane, flow_cells[lane].among(steering.moves), tile_flags, tile_flags.steps());
        intent.first = steering.choose(intent.best, Bearing { id: ids[lane], local: locals[lane], aim });
        [quarters[0][lane], quarters[1][lane], quarters[2][lane], quarters[3][lane]] = intent.quarters();
        bonuses[lane] = Rank::passing_ticks(agents, lane, intent);
        bids[lane] = Bid::new(tiling.quarter(lefts[lane], tops[lane]), locals[lane], intent, agents.priority[lane]);
        let is_far = is_on_leg[lane] | (aim[0].unsigned_abs() | aim[1].unsigned_abs() > 1);
        let is_free = agents.has_open_way(lane) & (agents.stalled[lane] < HOPE_TICKS);
        is_usual[lane] = is_far & is_free & !intent.best.is_empty() & tile_flags.is_plain();
    }
    *plan.intents = each_lane(|lane| {
        PackedIntent::from_quarters([quarters[0][lane], quarters[1][lane], quarters[2][lane], quarters[3][lane]])
    });
    let roll = &mut *plan.roll;
    roll.usual = (roll.proposers | roll.drowsy) & lanes_where(|lane| is_usual[lane]);
    (roll.movers, roll.drowsy) = (roll.proposers & roll.usual, roll.drowsy & roll.usual);
    (*plan.bids, *plan.ranks) = (bids, each_lane(|lane| Rank::new(agents, lane, bonuses[lane], scene.tick as u32)));
    plan.open();
}

/// Finds the intents that vector lanes could not, and empties their list.
#[inline(never)]
fn steer_singly(scene: &Scene<'_>, unusual: &mut Unusual, tiling: Tiling, batch: &mut Batch<'_>) {
    let without_leg =
        unusual.iter().map(|&slot| scene.agent(slot)).filter(|&(it, lane)| it.exit_portal[lane] == ExitPortal::NONE);
    scene.routing.prefetch_look_ups(without_leg.filter_map(|(agents, lane)| {
        let (route, tile_index, heading) = (agents.route(lane)?, agents.tile_index[lane], agents.heading[lane]);
        Some(PendingLookUp { route, tile_index, tile: scene.arena.grid.tile(tile_index), heading })
    }));
    for slot in unusual.drain(..) {
        let ((agents, lane), (intent, exit_portal)) = (scene.agent(slot), scene.walker_intent(slot));
        let (plan, tile_index) = (batch.plan(slot.cluster() - batch.first), agents.tile_index[lane]);
        let origin = scene.arena.grid.origin(tile_index.chunk());
        let quarter = tiling.quarter(origin.x as u16, origin.y as u16);
        (plan.intents[lane], plan.legs[lane]) = (intent.pack(), exit_portal);
        plan.bids[lane] = Bid::new(quarter, tile_index.local() as u16, intent, agents.priority[lane]);
        plan.ranks[lane] = Rank::new(agents, lane, Rank::passing_ticks(agents, lane, intent), scene.tick as u32);
        plan.roll.movers |= u64::from(intent.wants_a_step()) << lane;
    }
}

impl Scene<'_> {
    /// Moves the flyers, who contest nothing, and finds those who reach too far for a block.
    fn set_apart(&self, plan: &mut Plan<'_>) {
        for lane in set_bits(plan.roll.movers) {
            let (slot, intent) = (Slot::new(plan.cluster, lane), plan.intents[lane].unpack());
            if self.flags(slot).flies() && !intent.is(Mood::WANTS_LINK) {
                plan.decide(lane, Decision::moved(Some(intent.first)));
                plan.roll.movers &= !(1 << lane);
            } else if intent.is(Mood::LARGE | Mood::NEAR_LINK) || self.large_blocker(slot, intent).is_some() {
                plan.roll.far_reaching |= 1 << lane;
            }
        }
    }

    /// The large agent on the tile that a small one wants most.
    #[inline]
    pub(crate) fn large_blocker(&self, slot: Slot, intent: Intent) -> Option<Slot> {
        if !self.arena.has_large_bodies() || intent.best.is_empty() {
            return None;
        }
        let (agents, lane) = self.agent(slot);
        self.arena
            .occupancy
            .get(self.arena.grid.step(agents.tile_index[lane], intent.first))
            .filter(|&other| self.size(other) > 1)
    }
}
