//! Who may push whom, and who attacks whom.

use std::collections::BTreeSet;

use crate::Team;

#[derive(Clone, Debug, Default)]
pub(crate) struct Teams {
    /// The pairs (pusher, pushed) that differ from "a team pushes itself, and no other".
    exceptions: BTreeSet<(Team, Team)>,
}

impl Teams {
    pub fn with_exceptions(exceptions: impl IntoIterator<Item = (Team, Team)>) -> Teams {
        Teams { exceptions: exceptions.into_iter().collect() }
    }

    /// Sorted.
    pub fn exceptions(&self) -> impl Iterator<Item = (Team, Team)> {
        self.exceptions.iter().copied()
    }

    #[inline]
    pub fn may_push(&self, pusher: Team, pushed: Team) -> bool {
        (pusher == pushed) != (!self.exceptions.is_empty() && self.exceptions.contains(&(pusher, pushed)))
    }

    /// Says whether that is a change.
    pub fn set(&mut self, pusher: Team, pushed: Team, may_push: bool) -> bool {
        if may_push == (pusher == pushed) {
            self.exceptions.remove(&(pusher, pushed))
        } else {
            self.exceptions.insert((pusher, pushed))
        }
    }
}

/// Who attacks whom.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hostility {
    /// The pairs (team, other) of which the first leaves the second alone, as it does its own.
    pub truces: BTreeSet<(Team, Team)>,
}

impl Hostility {
    #[inline]
    pub fn is_hostile(&self, team: Team, other: Team) -> bool {
        team != other && (self.truces.is_empty() || !self.truces.contains(&(team, other)))
    }
}
