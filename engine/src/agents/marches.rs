//! The groups that are still far from their places, and so share one route.

use crate::routing::GoalKey;
use crate::{Rect, Tile};

/// One group order, while any member follows its route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct March {
    /// The tile that the group was sent to, which each member's goal names.
    pub rally: Tile,
    /// The set of the places. It may be that of an earlier order nearby. The march holds a reference to it.
    pub goal: GoalKey,
    /// The open tile in the middle of that set.
    pub centre: Tile,
    /// Holds that set and the members' places.
    pub bounds: Rect,
}

/// Sorted by rally.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marches(pub Vec<March>);

impl Marches {
    /// The latest march of a member with this place.
    pub fn of_member(&self, rally: Tile, place: Tile) -> Option<&March> {
        let earlier = &self.0[..self.0.partition_point(|march| march.rally <= rally)];
        earlier.iter().rev().take_while(|march| march.rally == rally).find(|march| march.bounds.contains(place))
    }

    pub fn add(&mut self, march: March) {
        self.0.insert(self.0.partition_point(|other| other.rally <= march.rally), march);
    }
}
