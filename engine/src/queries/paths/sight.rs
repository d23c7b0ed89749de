//! Line of sight.

use std::cmp::Ordering;

use crate::Tile;
use crate::world::terrain::{GroundFlags, World};

/// Whether the segment between the centres of two tiles of the world crosses no opaque tile but its own ends.
///
/// Where it passes exactly through a corner, it takes both tiles there to block it. The rule is one of geometry alone,
/// so it is the same from either end.
pub(crate) fn line_of_sight(world: &World, from: Tile, to: Tile) -> bool {
    let is_opaque = |tile| {
        world.grid.index_of(tile).is_none_or(|tile_index| world.ground(tile_index).flags.contains(GroundFlags::OPAQUE))
    };
    if from.z != to.z {
        return false;
    }
    let (width, height) = (i64::from(from.x.abs_diff(to.x)), i64::from(from.y.abs_diff(to.y)));
    let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
    // Negative if the segment leaves the tile through a side, and positive if through the top or bottom.
    let (mut tile, mut lean) = (from, height - width);
    while tile != to {
        (tile, lean) = match lean.cmp(&0) {
            Ordering::Less => (tile.offset(dx, 0), lean + 2 * height),
            Ordering::Greater => (tile.offset(0, dy), lean - 2 * width),
            Ordering::Equal if is_opaque(tile.offset(dx, 0)) && is_opaque(tile.offset(0, dy)) => return false,
            Ordering::Equal => (tile.offset(dx, dy), 2 * (height - width)),
        };
        if tile != to && is_opaque(tile) {
            return false;
        }
    }
    true
}
