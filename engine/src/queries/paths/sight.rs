//! Line of sight.

use std::cmp::Ordering;

use crate::Tile;
use crate::base::direction::Dir;
use crate::world::terrain::{GroundFlags, World};

/// Whether the segment between the centres of two tiles of the world crosses no thin wall, and no opaque tile but its
/// own ends. Windows and one-way edges hide nothing.
///
/// Where it passes exactly through a corner, both ways round that must be blocked. The rule is one of geometry alone,
/// so it is the same from either end.
pub(crate) fn line_of_sight(world: &World, from: Tile, to: Tile) -> bool {
    let is_opaque = |tile| {
        world.grid.index_of(tile).is_none_or(|tile_index| world.ground(tile_index).flags.contains(GroundFlags::OPAQUE))
    };
    if from.z != to.z {
        return false;
    }
    let (width, height) = (i64::from(from.x.abs_diff(to.x)), i64::from(from.y.abs_diff(to.y)));
    let (across, down) =
        (if to.x < from.x { Dir::WEST } else { Dir::EAST }, if to.y < from.y { Dir::NORTH } else { Dir::SOUTH });
    let is_walled = |tile, side| !world.fences.is_empty() && world.fences.edge(&world.grid, tile, side).is_opaque();
    let is_hidden = |tile: Tile, first, then| {
        is_walled(tile, first) || is_opaque(tile.beside(first)) || is_walled(tile.beside(first), then)
    };
    // Negative if the segment leaves the tile through a side, and positive if through the top or bottom.
    let (mut tile, mut lean) = (from, height - width);
    while tile != to {
        (tile, lean) = match lean.cmp(&0) {
            Ordering::Less if !is_walled(tile, across) => (tile.beside(across), lean + 2 * height),
            Ordering::Greater if !is_walled(tile, down) => (tile.beside(down), lean - 2 * width),
            Ordering::Equal if !is_hidden(tile, across, down) || !is_hidden(tile, down, across) => {
                (tile.beside(across).beside(down), 2 * (height - width))
            }
            _ => return false,
        };
        if tile != to && is_opaque(tile) {
            return false;
        }
    }
    true
}
