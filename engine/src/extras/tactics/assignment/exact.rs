//! Turns "the most assigned, in order of priority, then the least total score" into one cost to minimise.
//!
//! Leaving a requester out costs a penalty: one step for the lowest priority present, two for the next, and so on.
//! Penalties need not grow faster than that, because the sets of requesters that can be served together form a
//! matroid. If a set is not the best in order of priority, one chain of reassignments improves it, by adding a
//! requester or by trading one for a more urgent one, and that saves at least a step. A chain meets each requester and
//! candidate once at most, which bounds what it adds to the score, and a step is set just above that bound.
//!
//! Scores are shifted to start at zero, so only their spread matters. The spread picks the narrowest integer that
//! cannot overflow: everyday distances fit 32 bits, which is fastest, and any `i64` scores fit 128.

use super::cost::SolverCost;
use super::matching::{Matcher, Matching};
use super::problem::Problem;
use super::types::{Assignment, Candidate, Requester};
use crate::extras::tactics::buffer::{refill, reset};
use crate::extras::tactics::precedence::Ranked;

#[derive(Debug, Default)]
pub(super) struct ExactSolver {
    scores: Scores,
    matching: Matching,
    narrow: Matcher<i32>,
    medium: Matcher<i64>,
    wide: Matcher<i128>,
}

impl ExactSolver {
    /// Readies the buffers for a problem of at most this size.
    pub fn reserve(&mut self, requesters: usize, candidates: usize) {
        reset(&mut self.scores.values, requesters * candidates);
        reset(&mut self.scores.feasible, requesters * candidates);
        self.matching.reserve(requesters, candidates);
        // The next call's scores may need another width. Memory that is only reserved is never touched.
        self.narrow.reserve(requesters, candidates);
        self.medium.reserve(requesters, candidates);
        self.wide.reserve(requesters, candidates);
    }

    pub fn solve(
        &mut self,
        problem: Problem<'_>,
        scorer: impl FnMut(&Requester, &Candidate) -> Option<i64>,
        assignment: &mut Assignment,
    ) {
        self.scores.gather(problem, scorer);
        self.solve_scored(problem, assignment);
    }

    /// Apart from `solve`, so that it is compiled once and not for every scorer.
    fn solve_scored(&mut self, problem: Problem<'_>, assignment: &mut Assignment) {
        let Self { scores, matching, narrow, medium, wide } = self;
        let Some(scale) = CostScale::new(problem, scores) else { return };
        matching.start(problem.order.len(), problem.candidates.iter().map(Candidate::capacity));
        match scale.highest_penalty {
            highest if highest <= i32::LIMIT => narrow.solve(scale.costs(scores), scale.penalties(problem), matching),
            highest if highest <= i64::LIMIT => medium.solve(scale.costs(scores), scale.penalties(problem), matching),
            _ => wide.solve(scale.costs(scores), scale.penalties(problem), matching),
        }
        for (row, entry) in problem.order.iter().enumerate() {
            if let Some(column) = matching.column_of(row) {
                let score = scores.values[row * problem.candidates.len() + column];
                assignment.place(entry.index, &problem.candidates[column], score);
            }
        }
    }
}

/// The scorer's answers: a row for each requester by precedence, a column for each candidate by id.
#[derive(Debug, Default)]
struct Scores {
    values: Vec<i64>,
    /// Kept apart because every `i64` is a valid score, and an `Option` would take nearly twice the memory.
    feasible: Vec<bool>,
    /// Of the feasible scores. If there is none, `lowest` exceeds `highest`.
    lowest: i64,
    highest: i64,
}

impl Scores {
    fn gather(&mut self, problem: Problem<'_>, mut scorer: impl FnMut(&Requester, &Candidate) -> Option<i64>) {
        let width = problem.candidates.len();
        refill(&mut self.values, problem.order.len() * width, 0);
        refill(&mut self.feasible, problem.order.len() * width, false);
        let (mut lowest, mut highest) = (i64::MAX, i64::MIN);
        for (row, entry) in problem.order.iter().enumerate() {
            let requester = &problem.requesters[entry.index];
            let cells = self.values[row * width..].iter_mut().zip(&mut self.feasible[row * width..]);
            for (candidate, (value, feasible)) in problem.candidates.iter().zip(cells) {
                let score = scorer(requester, candidate);
                (*value, *feasible) = (score.unwrap_or(0), score.is_some());
                lowest = lowest.min(score.unwrap_or(i64::MAX));
                highest = highest.max(score.unwrap_or(i64::MIN));
            }
        }
        (self.lowest, self.highest) = (lowest, highest);
    }
}

/// How scores and priorities become the even costs and penalties that a [`Matcher`] takes.
struct CostScale {
    penalty_step: i128,
    /// Below 2^92 for any problem within the limit on pairs.
    highest_penalty: i128,
}

impl CostScale {
    /// `None` if no pair is feasible.
    fn new(problem: Problem<'_>, scores: &Scores) -> Option<CostScale> {
        let spread = i128::from(scores.highest) - i128::from(scores.lowest);
        let longest_chain = problem.order.len().min(problem.candidates.len()) as i128;
        let penalty_step = 2 * (longest_chain * spread + 1);
        let highest_penalty = penalty_step * priority_levels(problem).count() as i128;
        (spread >= 0).then_some(CostScale { penalty_step, highest_penalty })
    }

    fn costs<C: SolverCost>(&self, scores: &Scores) -> impl Iterator<Item = C> {
        let lowest = scores.lowest;
        let cost = move |score: i64| C::narrow(2 * (i128::from(score) - i128::from(lowest)));
        let cells = scores.values.iter().zip(&scores.feasible);
        cells.map(move |(&score, &feasible)| if feasible { cost(score) } else { C::BARRED })
    }

    fn penalties<C: SolverCost>(&self, problem: Problem<'_>) -> impl Iterator<Item = C> {
        priority_levels(problem).zip(0..).flat_map(|(level, levels_above)| {
            std::iter::repeat_n(C::narrow(self.highest_penalty - levels_above * self.penalty_step), level.len())
        })
    }
}

/// The requesters in groups of equal priority, the highest first.
fn priority_levels(problem: Problem<'_>) -> impl Iterator<Item = &[Ranked]> {
    problem.order.chunk_by(|a, b| a.priority == b.priority)
}
