//! Assignment in which each requester in turn takes the best that is left.

use super::problem::Problem;
use super::types::{Assignment, Candidate, Requester};
use crate::extras::tactics::buffer::reset;

#[derive(Debug, Default)]
pub(super) struct GreedySolver {
    /// The candidates with room, by id. Full ones are removed, so that later requesters have less to score.
    open: Vec<OpenCandidate>,
}

#[derive(Debug)]
struct OpenCandidate {
    candidate: Candidate,
    room: u32,
}

impl GreedySolver {
    /// Readies the buffers for a problem of at most this size.
    pub fn reserve(&mut self, candidates: usize) {
        reset(&mut self.open, candidates);
    }

    pub fn solve(
        &mut self,
        problem: Problem<'_>,
        mut scorer: impl FnMut(&Requester, &Candidate) -> Option<i64>,
        assignment: &mut Assignment,
    ) {
        self.open.extend(
            problem.candidates.iter().map(|&candidate| OpenCandidate { candidate, room: candidate.capacity() }),
        );
        for entry in problem.order {
            let requester = &problem.requesters[entry.index];
            let scores = self.open.iter().map(|open| scorer(requester, &open.candidate));
            let feasible = scores.enumerate().filter_map(|(place, score)| Some((place, score?)));
            // Of equal scores the first wins, which is the lowest id.
            let Some((place, score)) = feasible.min_by_key(|&(_, score)| score) else { continue };
            let open = &mut self.open[place];
            assignment.place(entry.index, &open.candidate, score);
            open.room -= 1;
            if open.room == 0 {
                self.open.remove(place);
            }
        }
    }
}
