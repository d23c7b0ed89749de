//! Shortest lines across open ground. Which of the equally short ones is taken decides the answers of queries.

use std::cmp::Ordering;

use crate::Tile;
use crate::base::direction::{Dir, Moves};

/// Which of the two legs of a line comes first. The leading one is diagonal, or with four moves vertical.
#[derive(Clone, Copy, Debug)]
pub(super) enum LegOrder {
    LeadFirst,
    LeadLast,
}

/// The two legs of a shortest line across open ground, each a direction and a number of steps.
#[inline]
pub(super) fn legs(moves: Moves, from: Tile, to: Tile, order: LegOrder) -> [(Dir, u32); 2] {
    let (dx, dy) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    let across = if to.x < from.x { Dir::WEST } else { Dir::EAST };
    let down = if to.y < from.y { Dir::NORTH } else { Dir::SOUTH };
    let [lead, rest] = match (moves, dx.cmp(&dy)) {
        (Moves::Four, _) => [(down, dy), (across, dx)],
        (Moves::Eight, Ordering::Less) => [(Dir::between(across, down), dx), (down, dy - dx)],
        (Moves::Eight, _) => [(Dir::between(across, down), dy), (across, dx - dy)],
    };
    match order {
        LegOrder::LeadFirst => [lead, rest],
        LegOrder::LeadLast => [rest, lead],
    }
}
