//! Assignment of requesters to candidates: the entry point, and the checks and ordering that both solvers share.

mod cost;
mod exact;
mod greedy;
mod matching;
mod problem;
mod types;

pub use types::{Assignment, AssignmentRow, Candidate, CandidateId, Coverage, Pairing, Requester};

use super::TacticsError;
use super::buffer::reset;
use super::precedence::{DuplicateId, Precedence};
use crate::AgentId;
use exact::ExactSolver;
use greedy::GreedySolver;
use problem::Problem;

/// Solves assignment problems: it matches requesters to candidates by the caller's scorer. Keep one between calls, to
/// reuse its buffers.
///
/// The scorer gives any `i64` for a pair, lower being better, or `None` if the pair is infeasible.
///
/// ```
/// use throng::AgentId;
/// use throng::tactics::{Assigner, Candidate, CandidateId, Coverage, Requester};
///
/// let squad = [Requester::new(AgentId::new(0), (4, 0)), Requester::new(AgentId::new(1), (7, 0))];
/// let cover = [Candidate::new(CandidateId::new(0), (6, 0)), Candidate::new(CandidateId::new(1), (0, 0))];
/// let steps = |who: &Requester, to: &Candidate| Some(i64::from(who.tile().x.abs_diff(to.tile().x)));
///
/// let mut assigner = Assigner::new();
/// assert_eq!(assigner.greedy(&squad, &cover, steps)?.total_score(), 2 + 7);
///
/// let best = assigner.exact(&squad, &cover, steps)?;
/// assert_eq!((best.coverage(), best.total_score()), (Coverage::Complete, 4 + 1));
/// assert_eq!(best.rows()[0].pairing.map(|pairing| pairing.candidate), Some(CandidateId::new(1)));
/// # Ok::<(), throng::tactics::TacticsError>(())
/// ```
#[derive(Debug, Default)]
#[doc(alias("matching", "Hungarian"))]
pub struct Assigner {
    requester_order: Precedence,
    candidate_order: Precedence,
    /// The candidates that have any capacity, by id.
    candidates: Vec<Candidate>,
    greedy: GreedySolver,
    exact: ExactSolver,
    assignment: Assignment,
}

impl Assigner {
    /// The most requesters times candidates that [`exact`](Self::exact) takes, since it stores every pair's score.
    pub const MAX_EXACT_PAIRS: usize = 1 << 25;

    /// An assigner that has allocated nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets requesters choose in turn: higher priority first, then lower id. Each takes the feasible candidate with
    /// room that has the lowest score, then the lowest id.
    ///
    /// `scorer` is asked at most once for a pair, and never about a full candidate.
    ///
    /// # Errors
    ///
    /// Two requesters, or two candidates, have the same id.
    pub fn greedy(
        &mut self,
        requesters: &[Requester],
        candidates: &[Candidate],
        scorer: impl FnMut(&Requester, &Candidate) -> Option<i64>,
    ) -> Result<&Assignment, TacticsError> {
        self.prepare(requesters, candidates)?;
        self.greedy.reserve(candidates.len());
        let problem = Problem { requesters, order: self.requester_order.entries(), candidates: &self.candidates };
        self.greedy.solve(problem, scorer, &mut self.assignment);
        Ok(&self.assignment)
    }

    /// Finds the best assignment: the most requesters of the highest priority, then the most of the next, and so on,
    /// and among those the least total score. No assignment serves more requesters in all.
    ///
    /// Priority decides who is served, not who gets the nearest candidate. The choice among equally good assignments
    /// depends on ids, never on input order. `scorer` is asked once for each pair whose candidate has any capacity.
    ///
    /// For n requesters and m candidates it takes up to n² × m time, which it comes near when all prefer the same candidates. It
    /// reserves 37 bytes a pair. Small scores are quicker than large ones, so return `None` for a forbidden pair, not a huge score.
    ///
    /// # Errors
    ///
    /// Two requesters, or two candidates, have the same id, or there are more than [`Self::MAX_EXACT_PAIRS`] pairs.
    pub fn exact(
        &mut self,
        requesters: &[Requester],
        candidates: &[Candidate],
        scorer: impl FnMut(&Requester, &Candidate) -> Option<i64>,
    ) -> Result<&Assignment, TacticsError> {
        if requesters.len().saturating_mul(candidates.len()) > Self::MAX_EXACT_PAIRS {
            return Err(TacticsError::TooManyPairs { requesters: requesters.len(), candidates: candidates.len() });
        }
        self.prepare(requesters, candidates)?;
        self.exact.reserve(requesters.len(), candidates.len());
        let problem = Problem { requesters, order: self.requester_order.entries(), candidates: &self.candidates };
        self.exact.solve(problem, scorer, &mut self.assignment);
        Ok(&self.assignment)
    }

    fn prepare(&mut self, requesters: &[Requester], candidates: &[Candidate]) -> Result<(), TacticsError> {
        self.requester_order
            .sort(requesters, |requester| requester.agent().get(), Requester::priority)
            .map_err(|DuplicateId(id)| TacticsError::RepeatedAgent(AgentId::new(id)))?;
        self.candidate_order
            .sort(candidates, |candidate| candidate.id().get(), |_| 0)
            .map_err(|DuplicateId(id)| TacticsError::RepeatedCandidate(CandidateId::new(id)))?;
        let by_id = self.candidate_order.entries().iter().map(|entry| candidates[entry.index]);
        reset(&mut self.candidates, candidates.len());
        self.candidates.extend(by_id.filter(|candidate| candidate.capacity() > 0));
        self.assignment.reset(requesters);
        Ok(())
    }
}
