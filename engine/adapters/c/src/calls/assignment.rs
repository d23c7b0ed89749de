//! Dealing jobs out to workers.

use bytemuck::{CheckedBitPattern, NoUninit};
use throng::tactics::{Assigner, Candidate, CandidateId, Requester};
use throng::{AgentId, Tile};

use crate::failure::{Failure, ThrongResult, guard};
use crate::raw::{Choice, In, Out};
use crate::values::THRONG_NO_ID;

/// The score of a requester and a candidate that must not be paired.
pub const THRONG_NO_SCORE: i64 = 0x7FFF_FFFF_FFFF_FFFF;

/// How requesters are paired with candidates.
#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq, CheckedBitPattern, NoUninit)]
pub enum ThrongAssignment {
    /// As many as can be of the highest priority, then of the next, and then the least total score. At most 2^25 pairs.
    Exact = 0,
    /// Higher priorities choose first, and then lower indices. Each takes the lowest score that has room.
    Greedy = 1,
}

/// Tells for each requester the index of its candidate, or `THRONG_NO_ID`. It needs no simulation.
///
/// A candidate takes as many as its capacity. `scores` has a row for each requester, with a score for each candidate. Lower
/// is better.
#[unsafe(no_mangle)]
pub extern "C" fn throng_assign(
    method: Choice<ThrongAssignment>,
    priorities: In<u32>,
    requester_count: u32,
    capacities: In<u32>,
    candidate_count: u32,
    scores: In<i64>,
    choices: Out<u32>,
) -> ThrongResult {
    guard(|| {
        let (method, choices) = (method.get()?, choices.room(requester_count, "choices")?);
        let most_pairs = if method == ThrongAssignment::Exact { Assigner::MAX_EXACT_PAIRS as u32 } else { u32::MAX };
        let pair_count = requester_count.checked_mul(candidate_count).filter(|&count| count <= most_pairs);
        let too_many = || Failure::new(ThrongResult::TooMany, format!("there may be at most {most_pairs} pairs"));
        let scores: Vec<i64> = scores.items(pair_count.ok_or_else(too_many)?, "scores")?.collect();

        let requester = |(id, priority)| Requester::new(AgentId::new(id), Tile::default()).with_priority(priority);
        let candidate = |(id, capacity)| Candidate::new(CandidateId::new(id), Tile::default()).with_capacity(capacity);
        let requesters: Vec<_> = (0..).zip(priorities.items(requester_count, "priorities")?).map(requester).collect();
        let candidates: Vec<_> = (0..).zip(capacities.items(candidate_count, "capacities")?).map(candidate).collect();
        let score = |who: &Requester, to: &Candidate| {
            let score = scores[(who.agent().get() * candidate_count + to.id().get()) as usize];
            (score != THRONG_NO_SCORE).then_some(score)
        };
        let (mut assigner, mut chosen) = (Assigner::new(), vec![THRONG_NO_ID; requesters.len()]);
        let assignment = match method {
            ThrongAssignment::Exact => assigner.exact(&requesters, &candidates, score),
            ThrongAssignment::Greedy => assigner.greedy(&requesters, &candidates, score),
        };
        for row in assignment.map_err(Failure::invalid)?.rows() {
            chosen[row.agent.get() as usize] = row.pairing.map_or(THRONG_NO_ID, |pairing| pairing.candidate.get());
        }
        choices.fill(chosen);
        Ok(())
    })
}
