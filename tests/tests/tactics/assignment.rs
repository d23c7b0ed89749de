//! The greedy solver, and the rules that both solvers share.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use proptest::prelude::*;
use throng::AgentId;
use throng::tactics::{Assigner, Assignment, Candidate, CandidateId, Coverage, Requester, TacticsError};

use crate::cases::{Case, case, seeded};

type Scorer<'a> = &'a mut dyn FnMut(&Requester, &Candidate) -> Option<i64>;
type Solver = for<'a> fn(&'a mut Assigner, &Case, Scorer<'_>) -> Result<&'a Assignment, TacticsError>;

pub const SOLVERS: [Solver; 2] = [
    |assigner, case, scorer| assigner.greedy(&case.requesters, &case.candidates, scorer),
    |assigner, case, scorer| assigner.exact(&case.requesters, &case.candidates, scorer),
];

fn naive_greedy(case: &Case) -> Vec<Option<usize>> {
    let mut order: Vec<usize> = (0..case.requesters.len()).collect();
    order.sort_by_key(|&row| (Reverse(case.requesters[row].priority()), case.requesters[row].agent()));
    let mut chosen = vec![None; order.len()];
    for row in order {
        let taken = |column| chosen.iter().filter(|&&choice| choice == Some(column)).count() as u32;
        let open = case.candidates.iter().enumerate().filter(|&(column, it)| taken(column) < it.capacity());
        let best = open.filter_map(|(column, it)| Some((case.scores[row][column]?, it.id(), column))).min();
        chosen[row] = best.map(|(_, _, column)| column);
    }
    chosen
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn greedy_equals_the_naive_rule(case in case(0..=16, 0..=10)) {
        let mut assigner = Assigner::new();
        let assignment = assigner.greedy(&case.requesters, &case.candidates, case.scorer())?;
        prop_assert_eq!(case.columns(assignment), naive_greedy(&case));
    }

    #[test]
    fn the_summary_agrees_with_the_rows(case in case(0..=6, 0..=6)) {
        for solve in SOLVERS {
            let assignment = solve(&mut Assigner::new(), &case, &mut case.scorer())?.clone();
            let pairings = assignment.rows().iter().filter_map(|row| row.pairing);
            let scores: Vec<i128> = pairings.map(|pairing| pairing.score.into()).collect();
            prop_assert_eq!(assignment.assigned_count(), scores.len());
            prop_assert_eq!(assignment.total_score(), scores.iter().sum::<i128>());
            prop_assert_eq!(assignment.coverage() == Coverage::Complete, scores.len() == case.requesters.len());
        }
    }

    #[test]
    fn neither_input_order_nor_earlier_calls_matter(case in case(0..=10, 0..=8), earlier in case(0..=10, 0..=8)) {
        let mut reversed = case.clone();
        reversed.requesters.reverse();
        reversed.candidates.reverse();
        let mut used = Assigner::new();
        for solve in SOLVERS {
            let fresh = solve(&mut Assigner::new(), &case, &mut case.scorer())?.clone();
            solve(&mut used, &earlier, &mut earlier.scorer())?;
            let again = solve(&mut used, &reversed, &mut case.scorer())?;
            prop_assert!(again.rows().iter().rev().eq(fresh.rows()));
        }
    }
}

#[test]
fn no_pair_is_scored_twice_and_no_candidate_without_room() {
    let case = Case::new(&[0, 0, 0], &[1, 0, 2], |_, _| Some(0));
    for (solve, expected_pairs) in SOLVERS.into_iter().zip([2 + 1 + 1, 3 * 2]) {
        let mut asked = BTreeSet::new();
        let mut scorer = |requester: &Requester, candidate: &Candidate| {
            assert!(candidate.capacity() > 0 && asked.insert((requester.agent(), candidate.id())));
            Some(0)
        };
        solve(&mut Assigner::new(), &case, &mut scorer).unwrap();
        assert_eq!(asked.len(), expected_pairs);
    }
}

#[test]
fn duplicate_ids_are_refused_before_any_scoring() {
    let good = Case::new(&[0, 5, 1], &[1, 1, 1], |_, _| Some(0));
    let (mut twin_agents, mut twin_candidates) = (good.clone(), good.clone());
    twin_agents.requesters.push(good.requesters[1].with_priority(0));
    twin_candidates.candidates.push(good.candidates[1].with_capacity(0));
    for solve in SOLVERS {
        let mut assigner = Assigner::new();
        let mut refusal = |case| solve(&mut assigner, case, &mut |_, _| panic!("scored")).unwrap_err();
        assert_eq!(refusal(&twin_agents), TacticsError::RepeatedAgent(AgentId::new(1)));
        assert_eq!(refusal(&twin_candidates), TacticsError::RepeatedCandidate(CandidateId::new(1)));
        assert_eq!(solve(&mut assigner, &good, &mut good.scorer()).unwrap().coverage(), Coverage::Complete);
    }
}
