//! The public names of the versions.

use std::fmt;

use super::{RuleSet, v1, v2};

/// A version of all that decides results: tie-breaks, delays, budgets, block sizes and the state hash.
///
/// A released version never changes, and every later release can still run it. Better behaviour arrives as the next
/// one. Snapshots and replays name theirs, and go on under it unless they are [upgraded](crate::Snapshot::upgrade).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Rules {
    /// The rules of release 1.0.0.
    V1,
    /// The rules of release 2.0.0, with formations, fighting, fences and lanes. Every world comes to rest under them.
    #[default]
    V2,
}

impl Rules {
    /// The newest version, and the default. Peers on different releases must name one that both have.
    pub const LATEST: Rules = Rules::V2;

    /// The version with this number, if this release has it.
    pub const fn from_number(number: u32) -> Option<Rules> {
        match number {
            1 => Some(Rules::V1),
            2 => Some(Rules::V2),
            _ => None,
        }
    }

    /// The version's number, from 1.
    pub const fn number(self) -> u32 {
        self as u32 + 1
    }

    pub(crate) const fn rule_set(self) -> &'static RuleSet {
        match self {
            Rules::V1 => &v1::RULES,
            Rules::V2 => &v2::RULES,
        }
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rules version {}", self.number())
    }
}
