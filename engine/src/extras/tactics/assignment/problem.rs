//! What both solvers are given.

use super::types::{Candidate, Requester};
use crate::extras::tactics::precedence::Ranked;

/// A checked input, in an order that does not depend on the caller's.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    /// As the caller gave them.
    pub requesters: &'a [Requester],
    /// The requesters by precedence.
    pub order: &'a [Ranked],
    /// Those that have any capacity, by id.
    pub candidates: &'a [Candidate],
}
