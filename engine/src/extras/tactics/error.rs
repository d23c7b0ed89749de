//! The ways in which a call's input can be wrong.

use super::CandidateId;
use crate::AgentId;

/// Why a call was refused. Input is checked first, so a refused call has not run the caller's closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TacticsError {
    /// Two requesters, or two move requests, name this agent. It is the lowest such id.
    #[error("{0} appears more than once")]
    RepeatedAgent(AgentId),
    /// Two candidates have this id. It is the lowest such id.
    #[error("{0} appears more than once")]
    RepeatedCandidate(CandidateId),
    /// Requesters times candidates exceeds [`Assigner::MAX_EXACT_PAIRS`](super::Assigner::MAX_EXACT_PAIRS).
    #[error(
        "{requesters} requesters by {candidates} candidates exceeds Assigner::MAX_EXACT_PAIRS: \
         split the problem, or assign greedily"
    )]
    #[non_exhaustive]
    TooManyPairs {
        /// How many requesters were given.
        requesters: usize,
        /// How many candidates were given.
        candidates: usize,
    },
    /// This agent's range of options runs backwards, or past the end of the options.
    #[error("the option range of {0} is not within the options")]
    OptionsOutOfRange(AgentId),
    /// Two requests share an option.
    #[error("the option ranges of {first} and {second} overlap")]
    #[non_exhaustive]
    OverlappingOptions {
        /// The request that comes first in the input.
        first: AgentId,
        /// The request that comes later.
        second: AgentId,
    },
}
