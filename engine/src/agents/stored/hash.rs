//! The hash of all agents. It is a sum, so that the order in which they are stored does not show.

use multiversion::multiversion;
use throng_jobs::Executor;

use super::knots::knot_hashes;
use super::orders::shared_hash;
use super::record::digest;
use crate::AgentId;
use crate::agents::crowd::{Crowd, Waypoints};
use crate::agents::store::{AgentColumns, AgentRecord};
use crate::base::hash;
use crate::base::simd::LANES;
use crate::routing::{GoalKey, GoalRegistry};
use crate::world::nav::Navs;

/// What stands in the hash for the things that agents refer to.
pub(crate) trait References: Sync {
    fn of_agent(&self, record: &AgentRecord) -> [u32; 5];
    fn of_goal(&self, goal: GoalKey) -> u64;
}

/// Stands for a goal and a profile by what a game can read of them. Routes are left out: they show in the next step.
pub(crate) struct Contents<'a> {
    goals: &'a GoalRegistry,
    /// By nav.
    profiles: Vec<u64>,
}

impl<'a> Contents<'a> {
    pub fn new(goals: &'a GoalRegistry, navs: &Navs) -> Contents<'a> {
        Contents { goals, profiles: navs.profile_hashes().collect() }
    }
}

impl References for Contents<'_> {
    #[inline(always)]
    fn of_agent(&self, record: &AgentRecord) -> [u32; 5] {
        let (profile, goal) = (self.profiles[record.nav.index()], record.goal().map_or(0, |goal| self.of_goal(goal)));
        [0, profile as u32, (profile >> 32) as u32, goal as u32, (goal >> 32) as u32]
    }

    #[inline(always)]
    fn of_goal(&self, goal: GoalKey) -> u64 {
        self.goals.goal_hash(goal)
    }
}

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

pub(crate) fn agent_sums(crowd: &Crowd, references: &impl References, executor: &Executor) -> AgentSums {
    let on_board = executor.map(crowd.arena.clusters.len(), |index| {
        let (agents, mut words) = (&crowd.arena.clusters[index], [[0; 5]; LANES]);
        (0..agents.len).for_each(|lane| words[lane] = references.of_agent(&agents.get(lane)));
        cluster_sums(agents, &words)
    });
    // Inverting the bits tells a parked agent from the same one on the board.
    let parked = crowd.parked.unordered().map(|(&id, record)| AgentSums::of(id, !record_hash(record, references)));
    let waypoints = crowd.waypoints.unordered().map(|(&id, it)| AgentSums::of(id, waypoints_hash(id, it, references)));
    let knots = knot_hashes(&crowd.knots).map(|(id, hash)| AgentSums::of(id, hash));
    let whole = AgentSums { plain: hash::encoded(&(crowd.next_id, crowd.is_mixed)) ^ shared_hash(crowd), by_id: 0 };
    on_board.into_iter().chain(parked).chain(waypoints).chain(knots).fold(whole, AgentSums::plus)
}

/// Whether an agent is parked, and the hashes of its record and its waypoints, if it exists.
pub(crate) fn agent_hash(crowd: &Crowd, id: AgentId, references: &impl References) -> Option<(bool, u64, Option<u64>)> {
    let waypoints = crowd.waypoints.get(&id).map(|waypoints| waypoints_hash(id, waypoints, references));
    Some((crowd.parked.contains_key(&id), record_hash(&crowd.get(id).ok()?, references), waypoints))
}

fn record_hash(record: &AgentRecord, references: &impl References) -> u64 {
    hash::mix(digest(record, references.of_agent(record)))
}

fn waypoints_hash(owner: AgentId, waypoints: &Waypoints, references: &impl References) -> u64 {
    let goals = waypoints.goals.iter().map(|&goal| references.of_goal(goal));
    hash::words([owner.0.into(), waypoints.is_loop.into()].into_iter().chain(goals))
}

/// The sums of [`record_hash`]. It digests unused lanes too, since a loop of fixed length becomes vector code.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn cluster_sums(agents: &AgentColumns, references: &[[u32; 5]; LANES]) -> AgentSums {
    let mut digests = [0; LANES];
    for (lane, own) in digests.iter_mut().enumerate() {
        *own = digest(&agents.get(lane), references[lane]);
    }
    let lanes = agents.id[..agents.len].iter().zip(digests);
    lanes.fold(AgentSums::default(), |sums, (&id, digest)| sums.plus(AgentSums::of(id, hash::mix(digest))))
}
