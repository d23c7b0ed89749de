//! Assignment in which each requester in turn takes the best that is left.

use super::{Assignment, Candidate, Problem, Requester};
use crate::extras::tactics::buffer::reset;

#[derive(Debug, Default)]
pub(super) struct Greedy {
    /// The candidates with room, by id. Full ones are removed, so that later requesters have less to score.
    open: Vec<Vacancy>,
}

#[derive(Debug)]
struct Vacancy {
    candidate: Candidate,
    room: u32,
}

impl Greedy {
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
        self.open.extend(problem.candidates.iter().map(|&candidate| Vacancy { candidate, room: candidate.capacity() }));
        for entry in problem.order {
            let requester = &problem.requesters[entry.index];
            let scores = self.open.iter().map(|vacancy| scorer(requester, &vacancy.candidate));
            let feasible = scores.enumerate().filter_map(|(place, score)| Some((place, score?)));
            // Of equal scores the first wins, which is the lowest id.
            let Some((place, score)) = feasible.min_by_key(|&(_, score)| score) else { continue };
            let vacancy = &mut self.open[place];
            assignment.place(entry.index, &vacancy.candidate, score);
            vacancy.room -= 1;
            if vacancy.room == 0 {
                self.open.remove(place);
            }
        }
    }
}
