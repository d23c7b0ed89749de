//! Proposes for a whole cluster at once. It only speeds things up: for each lane that it calls ordinary, it finds just
//! the intent that [`scalar`](super::scalar) would, and a test holds the two equal.
//!
//! The loops have no branches, and the main one works in 16 bits throughout, so that a vector holds many lanes. Every
//! lane is computed, and those that are not ordinary are then ignored or overwritten.

use super::gather::GatherBuffer;
use super::steering::{Bearing, Steering};
use crate::base::grid::CHUNK_SIDE;
use crate::base::simd::{LANES, each_lane, lanes_where};
use crate::movement::bid::Bid;
use crate::movement::intent::PackedIntent;
use crate::movement::proposals::ClusterProposals;
use crate::movement::rank::Ranking;
use crate::movement::rest::watch::is_gentle;
use crate::movement::scene::MovementScene;
use crate::movement::tiling::Tiling;
use crate::routing::ExitPortal;

/// `buffer` must have located this cluster's flow cells.
#[inline(always)]
pub(super) fn propose_cluster(
    scene: &MovementScene<'_>,
    buffer: &GatherBuffer<'_>,
    tiling: Tiling,
    mut proposals: ClusterProposals<'_>,
) {
    let (agents, side) = (&scene.crowd.clusters[proposals.cluster], CHUNK_SIDE as u16);
    let (steering, ranking) = (Steering::new(scene), Ranking::new(scene));
    let is_troubled = match scene.rest {
        Some(rules) => each_lane(|lane| is_gentle(Some(rules), agents, lane)),
        None => each_lane(|lane| agents.stalled[lane] >= scene.rules.stuck_after_ticks),
    };
    let (flow_cells, tile_flags) = buffer.read();
    let ids = each_lane(|lane| agents.id[lane].0 as u16);
    let locals = each_lane(|lane| agents.tile_index[lane].local() as u16);
    let along = |tiles: &[u32; LANES], axis: usize| each_lane(|lane| (tiles[lane] >> (16 * axis)) as u16);
    let (lefts, tops) = (along(&buffer.origins, 0), along(&buffer.origins, 1));
    let lows = [along(&buffer.aim_lows, 0), along(&buffer.aim_lows, 1)];
    let highs = [along(&buffer.aim_highs, 0), along(&buffer.aim_highs, 1)];
    let has_portal = each_lane(|lane| agents.exit_portal[lane] != ExitPortal::NONE);

    let (mut words, mut door_bonuses) = ([[0; LANES]; 4], [0; LANES]);
    let (mut bids, mut is_ordinary) = ([Bid::default(); LANES], [false; LANES]);
    for lane in 0..LANES {
        let toward =
            |axis: usize, at: u16| at.max(lows[axis][lane]).min(highs[axis][lane]).wrapping_sub(at).cast_signed();
        let tile_flags = tile_flags[lane];
        let aim = [toward(0, lefts[lane] + locals[lane] % side), toward(1, tops[lane] + locals[lane] / side)];
        let flow_cell = flow_cells[lane].among(steering.moves);
        let mut intent = steering.intent(agents, lane, flow_cell, tile_flags, tile_flags.steps());
        intent.preferred = steering.prefer(intent.best, Bearing { id: ids[lane], local: locals[lane], aim });
        [words[0][lane], words[1][lane], words[2][lane], words[3][lane]] = intent.words();
        door_bonuses[lane] = ranking.door_bonus(agents, lane, intent);
        bids[lane] = Bid::new(tiling.quarter(lefts[lane], tops[lane]), locals[lane], intent, agents.priority[lane]);
        // One step cannot reach the goal, so the commit need not test for arrival.
        let is_far = has_portal[lane] | (aim[0].unsigned_abs() | aim[1].unsigned_abs() > 1);
        // An exit portal was located only if it skips the route, which it never does for one whose way is barred.
        let is_unhindered =
            (agents.has_open_way(lane) | has_portal[lane]) & !is_troubled[lane] & !agents.steer[lane].is_on();
        is_ordinary[lane] = is_far & is_unhindered & !intent.best.is_empty() & tile_flags.is_plain();
    }
    #[cfg(test)]
    if !crate::movement::fast_paths::FastPath::VectorProposal.is_on() {
        is_ordinary = [false; LANES];
    }

    *proposals.intents =
        each_lane(|lane| PackedIntent::from_words([words[0][lane], words[1][lane], words[2][lane], words[3][lane]]));
    *proposals.nearer = each_lane(|lane| PackedIntent::from_words([words[0][lane], 0, 0, 0]).unpack().nearer);
    let masks = &mut *proposals.masks;
    masks.ordinary = masks.with_intent() & lanes_where(|lane| is_ordinary[lane]);
    // A pushable walker that is not ordinary gets its intent only if it is really pushed.
    (masks.movers, masks.pushable) = (masks.proposers & masks.ordinary, masks.pushable & masks.ordinary);
    (*proposals.bids, *proposals.ranks) = (bids, each_lane(|lane| ranking.rank(agents, lane, door_bonuses[lane])));
    proposals.start_decisions();
}
