//! The first stage: finds the intent of each agent that is ready for a step, and the pass that will arbitrate it.
//!
//! [`scalar`] defines an agent's intent, with the help of [`steering`], and both decide results. Most walkers are
//! *ordinary*: far from their goals, with a plain step ahead. For them [`vector`] finds the same intent, a cluster at a
//! time, from flow cells that [`gather`] has prefetched. Those two only speed things up, as does the pipeline here.

mod gather;
mod scalar;
mod steering;
mod vector;

use multiversion::multiversion;
use smallvec::SmallVec;
use throng_jobs::Executor;

use gather::{FieldViewCache, GatherBuffer};
pub(crate) use scalar::breached_anchor;
pub(crate) use scalar::{intent_of_walker, intent_when_pushed, wanted_link};
pub(crate) use steering::stairs_ahead;

use super::bid::Bid;
use super::intent::IntentFlags;
use super::proposals::{ClusterProposals, LaneMasks, MoveDecision, ProposalBatch, ProposalStore};
use super::rank::Ranking;
use super::rest::watch;
use super::scene::MovementScene;
use super::tiling::Tiling;
use crate::agents::description::Time;
use crate::agents::occupancy::OccupancyGrid;
use crate::agents::store::AgentColumns;
use crate::base::direction::set_bits;
use crate::base::prefetch::prefetch;
use crate::base::simd::lanes_where;
use crate::base::slot::Slot;
use crate::routing::{ExitPortal, PREFETCH_BATCH, PendingLookUp};

/// Proposers that are not ordinary: they have entered a new chunk, are near the goal, are lost or have waited long.
/// They are queued, so that routing can prefetch for many at once.
type ScalarQueue = SmallVec<[Slot; PREFETCH_BATCH]>;

pub(super) fn propose(
    scene: &MovementScene<'_>,
    occupancy: &OccupancyGrid,
    proposals: &mut ProposalStore,
    executor: &Executor,
) {
    proposals.resize(scene.crowd.clusters.len());
    let (tiling, mut batches) = (Tiling::new(scene.grid, scene.tick), proposals.batches().collect::<Vec<_>>());
    executor.for_each(&mut batches, |_, batch| propose_batch(scene, occupancy, batch, tiling));
}

/// Runs a batch through a pipeline that hides the waits for memory. While one cluster is steered, the flow cells of the
/// next are on their way, and so are the columns of the one after that.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
fn propose_batch(scene: &MovementScene<'_>, occupancy: &OccupancyGrid, batch: &mut ProposalBatch<'_>, tiling: Tiling) {
    let clusters = &scene.crowd.clusters[batch.first_cluster..][..batch.masks.len()];
    let (mut views, mut buffers) = (FieldViewCache::new(), [GatherBuffer::new(), GatherBuffer::new()]);
    let mut queue = ScalarQueue::new();
    for index in 0..=clusters.len() {
        if let Some((agents, masks)) = clusters.get(index).zip(batch.masks.get_mut(index)) {
            scene.crowd.clusters.get(batch.first_cluster + index + 2).inspect(|later| prefetch(&later.walkers));
            classify_walkers(scene, occupancy, agents, masks);
            if masks.with_intent() != 0 {
                buffers[index % 2].locate(scene, &mut views, agents, tiling, masks);
            }
        }
        if let Some(next) = clusters.get(index + 1).filter(|next| next.walkers != 0) {
            next.prefetch_for_proposal();
        }
        if let Some(previous) = index.checked_sub(1).filter(|&previous| batch.masks[previous].with_intent() != 0) {
            vector::propose_cluster(scene, &buffers[previous % 2], tiling, batch.cluster(previous));
            let masks = &batch.masks[previous];
            for lane in set_bits(masks.proposers & !masks.ordinary) {
                queue.push(Slot::new(batch.first_cluster + previous, lane));
                if queue.len() == PREFETCH_BATCH {
                    propose_queued(scene, occupancy, &mut queue, tiling, batch);
                }
            }
        }
    }
    propose_queued(scene, occupancy, &mut queue, tiling, batch);
    let may_reach_far =
        scene.crowd.has_flyers || (scene.crowd.has_large_bodies && scene.rest.is_none()) || scene.has_links;
    for index in 0..clusters.len() {
        let mut proposals = batch.cluster(index);
        if may_reach_far {
            set_apart_far_reaching(scene, occupancy, &mut proposals);
        }
        if scene.crowd.has_large_bodies && scene.rest.is_some() {
            keep_sidestepping(scene, occupancy, &mut proposals);
        }
        let in_blocks = proposals.masks.movers & !proposals.masks.far_reaching;
        proposals.masks.blocks.iter_mut().for_each(|(_, lanes)| *lanes &= in_blocks);
    }
}

/// Starts a cluster's masks afresh, and sorts its walkers into proposers, pushable ones, those in mid-step and
/// those who doze.
#[inline(always)]
fn classify_walkers(
    scene: &MovementScene<'_>,
    occupancy: &OccupancyGrid,
    agents: &AgentColumns,
    masks: &mut LaneMasks,
) {
    (masks.proposers, masks.pushable, masks.mid_step) = (0, 0, 0);
    (masks.ordinary, masks.movers, masks.far_reaching, masks.dozing) = (0, 0, 0, 0);
    masks.walkers = agents.walkers;
    masks.blocks.clear();
    if agents.walkers != 0 {
        let next_tick = Time::of_tick(scene.tick + 1);
        let has_not_moved = lanes_where(|lane| agents.moved_at[lane] != scene.tick as u32);
        masks.proposers = agents.walkers & has_not_moved & lanes_where(|lane| agents.due[lane] < next_tick);
    }
    if masks.proposers != agents.walkers {
        let (others, can_step) = (agents.walkers & !masks.proposers, lanes_where(|lane| scene.can_step(agents, lane)));
        (masks.pushable, masks.mid_step) = (others & can_step, others & !can_step);
    }
    if masks.proposers != 0
        && let Some(rules) = scene.rest
    {
        masks.dozing = watch::still_dozing(scene, rules, occupancy, agents, masks.proposers);
        masks.proposers &= !masks.dozing;
        // A cluster in which all doze is skipped. Whoever is pushed there gets the same intent then.
        masks.pushable |= if masks.with_intent() != 0 { masks.dozing } else { 0 };
    }
}

/// Finds the intents of the queued proposers one by one, and empties the queue.
#[inline(never)]
fn propose_queued(
    scene: &MovementScene<'_>,
    occupancy: &OccupancyGrid,
    queue: &mut ScalarQueue,
    tiling: Tiling,
    batch: &mut ProposalBatch<'_>,
) {
    let without_portal =
        queue.iter().map(|&slot| scene.agent(slot)).filter(|&(it, lane)| it.exit_portal[lane] == ExitPortal::NONE);
    scene.routing.prefetch_look_ups(without_portal.filter_map(|(agents, lane)| {
        let (route, tile_index, heading) = (agents.route(lane)?, agents.tile_index[lane], agents.heading[lane]);
        Some(PendingLookUp { route, tile_index, tile: scene.grid.tile(tile_index), heading })
    }));
    let ranking = Ranking::new(scene);
    for slot in queue.drain(..) {
        let (agents, lane) = scene.agent(slot);
        let (intent, exit_portal) = scalar::proposer_intent(scene, occupancy, slot);
        let (proposals, tile_index) = (batch.cluster(slot.cluster() - batch.first_cluster), agents.tile_index[lane]);
        let origin = scene.grid.origin(tile_index.chunk());
        let quarter = tiling.quarter(origin.x as u16, origin.y as u16);
        (proposals.intents[lane], proposals.exit_portals[lane]) = (intent.pack(), exit_portal);
        proposals.nearer[lane] = intent.nearer;
        proposals.bids[lane] = Bid::new(quarter, tile_index.local() as u16, intent, agents.priority[lane]);
        proposals.ranks[lane] = ranking.rank(agents, lane, ranking.door_bonus(agents, lane, intent));
        proposals.masks.movers |= u64::from(intent.wants_a_step()) << lane;
    }
}

/// Marks the movers that the serial pass must arbitrate, and grants flyers their steps, which nobody contests.
fn set_apart_far_reaching(scene: &MovementScene<'_>, occupancy: &OccupancyGrid, proposals: &mut ClusterProposals<'_>) {
    for lane in set_bits(proposals.masks.movers) {
        let (slot, intent) = (Slot::new(proposals.cluster, lane), proposals.intents[lane].unpack());
        if scene.flags(slot).flies() && !intent.is(IntentFlags::WANTS_LINK) {
            proposals.decide(lane, MoveDecision::moved(Some(intent.preferred)));
            proposals.masks.movers &= !(1 << lane);
        } else if intent.is(IntentFlags::NEAR_LINK)
            || (scene.rest.is_none()
                && (intent.is(IntentFlags::LARGE) || scene.large_blocker(occupancy, slot, intent).is_some()))
        {
            proposals.masks.far_reaching |= 1 << lane;
        }
    }
}

/// Keeps those who are going round a large body from stepping back before it, as their routes would have them do.
fn keep_sidestepping(scene: &MovementScene<'_>, occupancy: &OccupancyGrid, proposals: &mut ClusterProposals<'_>) {
    let agents = &scene.crowd.clusters[proposals.cluster];
    for lane in set_bits(proposals.masks.movers & lanes_where(|lane| agents.setback[lane] != 0)) {
        let (mut intent, Some(last)) = (proposals.intents[lane].unpack(), agents.heading[lane].dir()) else { continue };
        let (back, anchor, size) = (last.opposite(), agents.tile_index[lane], agents.size[lane]);
        let is_covered = |dir| {
            let mut others = scene.grid.leading_edge(anchor, size, dir).filter_map(|tile| occupancy.get(tile));
            others.any(|other| scene.size(other) > 1 || (size > 1 && scene.is_foe(other, intent.team)))
        };
        let is_fresh = agents.stalled[lane] < scene.rules.patience_ticks * watch::step_ticks(agents.pace[lane]);
        if is_fresh && intent.nearer.has(back) && intent.nearer.without(back).iter().any(is_covered) {
            intent.nearer = intent.nearer.without(back);
            intent.best = intent.best.without(back).or(intent.nearer);
            intent.preferred = intent.best.next_from(intent.preferred);
            (proposals.intents[lane], proposals.bids[lane]) = (intent.pack(), proposals.bids[lane].needing_turn());
        }
    }
}
