//! The exact solver: against brute force when small, and against a proof of optimality when larger.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use proptest::prelude::*;
use throng::AgentId;
use throng::tactics::{Assigner, Candidate, CandidateId, Requester, TacticsError};

use crate::cases::{Case, case, seeded};

fn solve(case: &Case) -> Vec<Option<usize>> {
    case.columns(Assigner::new().exact(&case.requesters, &case.candidates, case.scorer()).unwrap())
}

/// The unassigned of each priority, highest first, and then the total score. Compared in that order, less is better.
type Cost = Vec<i128>;

/// For each row, the cost of each column, and last of staying unassigned.
fn choice_costs(case: &Case) -> Vec<Vec<Option<Cost>>> {
    let levels: BTreeSet<_> = case.requesters.iter().map(|requester| Reverse(requester.priority())).collect();
    let row = |(requester, scores): (&Requester, &Vec<Option<i64>>)| {
        let assigned = |score: i64| levels.iter().map(|_| 0).chain([score.into()]).collect();
        let unassigned = levels.iter().map(|level| (level.0 == requester.priority()).into()).chain([0]).collect();
        scores.iter().map(|score| score.map(assigned)).chain([Some(unassigned)]).collect()
    };
    case.requesters.iter().zip(&case.scores).map(row).collect()
}

fn plus(a: &[i128], b: &[i128]) -> Cost {
    (0..a.len().max(b.len())).map(|term| a.get(term).unwrap_or(&0) + b.get(term).unwrap_or(&0)).collect()
}

/// The capacity of each column, and last of staying unassigned.
fn capacities(case: &Case) -> Vec<u32> {
    case.candidates.iter().map(Candidate::capacity).chain([u32::MAX]).collect()
}

fn brute_force(rows: &[Vec<Option<Cost>>], room: &mut [u32]) -> Cost {
    let Some((row, later_rows)) = rows.split_first() else { return Cost::new() };
    let totals = row.iter().enumerate().filter_map(|(choice, cost)| {
        let cost = cost.as_ref()?;
        room[choice] = room[choice].checked_sub(1)?;
        let total = plus(cost, &brute_force(later_rows, room));
        room[choice] += 1;
        Some(total)
    });
    totals.min().unwrap()
}

/// Whether some cycle of moves, or some chain that ends where there is room, lowers the cost. By Bellman and Ford.
fn can_be_improved(case: &Case, columns: &[Option<usize>]) -> bool {
    let (costs, mut room) = (choice_costs(case), capacities(case));
    let mut moves = Vec::new();
    for (row, column) in costs.iter().zip(columns) {
        let from = column.unwrap_or(case.candidates.len());
        room[from] -= 1;
        let refund: Cost = row[from].iter().flatten().map(|term| -term).collect();
        moves.extend(row.iter().enumerate().filter_map(|(to, cost)| Some((from, to, plus(cost.as_ref()?, &refund)))));
    }
    let zero = vec![0; moves[0].2.len()];
    let mut best = vec![zero.clone(); room.len()];
    for _ in 0..=room.len() {
        let before = best.clone();
        for (from, to, change) in &moves {
            let through = plus(&best[*from], change);
            if through < best[*to] {
                best[*to] = through;
            }
        }
        if best == before {
            return best.iter().zip(&room).any(|(best, &room)| room > 0 && *best < zero);
        }
    }
    true
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn equals_brute_force(case in case(0..=6, 0..=5)) {
        let costs = choice_costs(&case);
        let chosen = costs.iter().zip(solve(&case)).map(|(row, column)| &row[column.unwrap_or(row.len() - 1)]);
        let total = chosen.flatten().fold(Cost::new(), |total, cost| plus(&total, cost));
        prop_assert_eq!(total, brute_force(&costs, &mut capacities(&case)));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn larger_results_cannot_be_improved(case in case(20..=90, 5..=80)) {
        prop_assert!(!can_be_improved(&case, &solve(&case)));
    }
}

#[test]
fn the_proof_of_optimality_rejects_worse_assignments() {
    let case = Case::new(&[0, 0], &[1, 1, 1], |row, column| Some([[1, 2, 3], [1, 9, 9]][row][column]));
    assert!(!can_be_improved(&case, &[Some(1), Some(0)]));
    for worse in [[Some(0), Some(1)], [Some(2), Some(0)], [None, Some(0)]] {
        assert!(can_be_improved(&case, &worse));
    }
}

/// The dearest chain there can be, at spreads on both sides of each change of integer width.
#[test]
fn one_more_assigned_outweighs_any_score() {
    const SIZE: usize = 40;
    for bits in 0..=64 {
        let (best, worst) = (i64::MIN, (i128::from(i64::MIN) + (1 << bits) - 1) as i64);
        let score = |row, column| [(row + 1, best), (row, worst)].iter().find(|it| it.0 == column).map(|it| it.1);
        assert!(solve(&Case::new(&[0; SIZE], &[1; SIZE], score)).into_iter().eq((0..SIZE).map(Some)), "{bits} bits");
    }
}

#[test]
fn priority_decides_who_is_served_and_score_decides_among_equals() {
    let scores = |row: usize, _| Some([i64::MIN, i64::MAX, 7][row]);
    assert_eq!(solve(&Case::new(&[0, 1, 0], &[1], scores)), [None, Some(0), None]);
    assert_eq!(solve(&Case::new(&[0, 1, 1], &[1], scores)), [None, None, Some(0)]);
    assert_eq!(solve(&Case::new(&[0, 0, 0], &[2], |_, _| Some(3))), [Some(0), Some(0), None]);
}

#[test]
fn too_many_pairs_are_refused_before_any_scoring() {
    let requesters: Vec<_> = (0..8192).map(|id| Requester::new(AgentId::new(id), (0, 0))).collect();
    let count = Assigner::MAX_EXACT_PAIRS / requesters.len() + 1;
    let candidates: Vec<_> = (0..count as u32).map(|id| Candidate::new(CandidateId::new(id), (0, 0))).collect();
    assert!(matches!(        Assigner::new().exact(&requesters, &candidates, |_, _| panic!("scored")),
Err(TacticsError::TooManyPairs { requesters: 8192, candidates, .. }) if candidates == count));
}
