//! Seeded random inputs.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use throng::AgentId;
use throng::tactics::{Assignment, Candidate, CandidateId, Requester};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Distinct ids in random order, either close together or far apart.
pub fn ids(count: usize) -> impl Strategy<Value = Vec<u32>> {
    let strides = select(vec![1, 0x9e37_79b9]);
    strides.prop_map(move |odd| (0..count as u32).map(|id| id.wrapping_mul(odd)).collect::<Vec<_>>()).prop_shuffle()
}

pub fn priority() -> impl Strategy<Value = u32> + Clone {
    prop_oneof![6 => 0..3u32, 1 => Just(u32::MAX), 1 => any::<u32>()]
}

/// An assignment problem. A requester's `x` is its row of `scores`, and a candidate's `x` its column.
#[derive(Clone, Debug)]
pub struct Case {
    pub requesters: Vec<Requester>,
    pub candidates: Vec<Candidate>,
    pub scores: Vec<Vec<Option<i64>>>,
}

impl Case {
    /// Ids count from 0.
    pub fn new(priorities: &[u32], capacities: &[u32], score: impl Fn(usize, usize) -> Option<i64>) -> Case {
        let row = |row| (0..capacities.len()).map(|column| score(row, column)).collect();
        Case::with_ids((0..).zip(priorities), (0..).zip(capacities), (0..priorities.len()).map(row).collect())
    }

    fn with_ids<'a>(
        priorities: impl Iterator<Item = (u32, &'a u32)>,
        capacities: impl Iterator<Item = (u32, &'a u32)>,
        scores: Vec<Vec<Option<i64>>>,
    ) -> Case {
        let requester = |((id, &priority), x)| Requester::new(AgentId::new(id), (x, 0)).with_priority(priority);
        let candidate = |((id, &capacity), x)| Candidate::new(CandidateId::new(id), (x, 0)).with_capacity(capacity);
        let requesters = priorities.zip(0..).map(requester).collect();
        Case { requesters, candidates: capacities.zip(0..).map(candidate).collect(), scores }
    }

    pub fn scorer(&self) -> impl Fn(&Requester, &Candidate) -> Option<i64> + Copy {
        |requester, candidate| self.scores[requester.tile().x as usize][candidate.tile().x as usize]
    }

    /// Each requester's column, after checking that the rows are in input order, true to the input, and fit.
    pub fn columns(&self, assignment: &Assignment) -> Vec<Option<usize>> {
        assert!(assignment.rows().iter().map(|row| row.agent).eq(self.requesters.iter().map(Requester::agent)));
        let mut room: Vec<u32> = self.candidates.iter().map(Candidate::capacity).collect();
        let pairings = assignment.rows().iter().map(|row| row.pairing);
        let columns = pairings.zip(&self.scores).map(|(pairing, scores)| {
            let pairing = pairing?;
            let column = pairing.tile.x as usize;
            assert_eq!(pairing.candidate, self.candidates[column].id());
            assert_eq!(Some(pairing.score), scores[column]);
            room[column] = room[column].checked_sub(1).expect("a candidate is over its capacity");
            Some(column)
        });
        columns.collect()
    }
}

/// Problems whose scores run from all tied to the whole of `i64`, and from none infeasible to most.
pub fn case(requesters: RangeInclusive<usize>, candidates: RangeInclusive<usize>) -> impl Strategy<Value = Case> {
    let score_bits = prop_oneof![0..6u32, 0..=64u32, Just(64)];
    let shape = (requesters, candidates, score_bits, select(vec![0u8, 60, 150, 230]));
    shape.prop_flat_map(|(rows, columns, score_bits, infeasible_below)| {
        let score = any::<(u8, u8, i64)>().prop_map(move |(feasibility, kind, bits)| {
            // The ends of the range are where sums overflow.
            let full_width = [i64::MIN, i64::MAX, bits, bits][usize::from(kind % 4)];
            (feasibility >= infeasible_below).then_some(full_width.checked_shr(64 - score_bits).unwrap_or(0))
        });
        let capacity = prop_oneof![24 => Just(1), 15 => 0..4u32, 1 => Just(u32::MAX)];
        let requesters = (ids(rows), vec(priority(), rows));
        let candidates = (ids(columns), vec(capacity, columns));
        (requesters, candidates, vec(vec(score, columns), rows)).prop_map(|(requesters, candidates, scores)| {
            let priorities = requesters.0.into_iter().zip(&requesters.1);
            Case::with_ids(priorities, candidates.0.into_iter().zip(&candidates.1), scores)
        })
    })
}
