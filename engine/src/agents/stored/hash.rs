//! The hash of all agents. It is a sum, so that the order in which they are stored does not show.

use multiversion::multiversion;
use throng_jobs::Executor;

use super::knots::knot_hashes;
use super::orders::shared_hash;
use super::record::digest;
use crate::AgentId;
use crate::agents::crowd::{Crowd, Waypoints};
use crate::agents::store::{AgentColumns, AgentRecord};
use crate::base::cow::SlabKey;
use crate::base::hash;
use crate::base::simd::LANES;

/// Two sums over the agents' hashes. If one agent differs between two crowds, the differences of the sums give its id.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgentSums {
    pub plain: u64,
    /// Of each hash times its agent's id.
    pub by_id: u64,
}

impl AgentSums {
    #[inline(always)]
    fn of(id: AgentId, hash: u64) -> AgentSums {
        AgentSums { plain: hash, by_id: hash.wrapping_mul(id.0.into()) }
    }

    #[inline(always)]
    fn plus(self, other: AgentSums) -> AgentSums {
        AgentSums { plain: self.plain.wrapping_add(other.plain), by_id: self.by_id.wrapping_add(other.by_id) }
    }
}

pub(crate) fn agent_sums(crowd: &Crowd, executor: &Executor) -> AgentSums {
    let on_board = executor.map(crowd.arena.clusters.len(), |index| cluster_sums(&crowd.arena.clusters[index]));
    // Inverting the bits tells a parked agent from the same one on the board.
    let parked = crowd.parked.unordered().map(|(&id, record)| AgentSums::of(id, !record_hash(record)));
    let waypoints = crowd.waypoints.unordered().map(|(&id, it)| AgentSums::of(id, waypoints_hash(id, it)));
    let knots = knot_hashes(&crowd.knots).map(|(id, hash)| AgentSums::of(id, hash));
    let whole = AgentSums { plain: hash::encoded(&(crowd.next_id, crowd.is_mixed)) ^ shared_hash(crowd), by_id: 0 };
    on_board.into_iter().chain(parked).chain(waypoints).chain(knots).fold(whole, AgentSums::plus)
}

/// Whether an agent is parked, and the hashes of its record and its waypoints, if it exists.
pub(crate) fn agent_hash(crowd: &Crowd, id: AgentId) -> Option<(bool, u64, Option<u64>)> {
    let waypoints = crowd.waypoints.get(&id).map(|waypoints| waypoints_hash(id, waypoints));
    Some((crowd.parked.contains_key(&id), record_hash(&crowd.get(id).ok()?), waypoints))
}

fn record_hash(record: &AgentRecord) -> u64 {
    hash::mix(digest(record))
}

fn waypoints_hash(owner: AgentId, waypoints: &Waypoints) -> u64 {
    let goals = waypoints.goals.iter().map(|&goal| SlabKey::number(Some(goal)).into());
    hash::words([owner.0.into(), waypoints.is_loop.into()].into_iter().chain(goals))
}

/// The sums of [`record_hash`]. It digests unused lanes too, since a loop of fixed length becomes vector code.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn cluster_sums(agents: &AgentColumns) -> AgentSums {
    let mut digests = [0; LANES];
    for (lane, own) in digests.iter_mut().enumerate() {
        *own = digest(&agents.get(lane));
    }
    let lanes = agents.id[..agents.len].iter().zip(digests);
    lanes.fold(AgentSums::default(), |sums, (&id, digest)| sums.plus(AgentSums::of(id, hash::mix(digest))))
}
