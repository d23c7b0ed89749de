//! The steps along a straight line.

use crate::Tile;
use crate::base::direction::{Dir, Moves};
use crate::base::grid::TileIndex;
use crate::world::nav::Nav;

/// The step from `at` towards `to` that keeps nearest to the line from `origin`, unless it is there.
pub(super) fn step_on_line(moves: Moves, origin: Tile, at: Tile, to: Tile) -> Option<Dir> {
    let (dx, dy) = (to.x - at.x, to.y - at.y);
    let is_on_the_way = |&dir: &Dir| {
        let (x, y) = dir.offset();
        // With diagonals, a straight step along the shorter axis would be a detour.
        let is_detour = moves == Moves::Eight && ((x == 0 && dx.abs() >= dy.abs()) || (y == 0 && dy.abs() >= dx.abs()));
        (x == 0 || x == dx.signum()) && (y == 0 || y == dy.signum()) && !is_detour
    };
    let deviation = |dir: &Dir| {
        let next = at.offset(dir.offset().0, dir.offset().1);
        (i64::from(next.x - origin.x) * i64::from(to.y - origin.y)
            - i64::from(next.y - origin.y) * i64::from(to.x - origin.x))
        .abs()
    };
    moves.dirs().iter().filter(is_on_the_way).min_by_key(deviation)
}

/// Whether a body can walk the line between two tiles of the world, past nobody who bars it and over ground
/// that is no slower than that at its ends.
pub(super) fn is_line_clear(nav: &Nav, from: Tile, to: Tile) -> bool {
    let ends = nav.grid.index_of(from).zip(nav.grid.index_of(to)).filter(|_| from.z == to.z);
    let Some((mut at, end)) = ends else { return false };
    let weight = |at: TileIndex| nav.chunk(at.chunk()).weight(at.local());
    let (mut tile, most_weight) = (from, weight(at).max(weight(end)));
    while let Some(dir) = step_on_line(nav.grid.moves, from, tile, to) {
        if !(nav.steps(at) & nav.ways(at)).has(dir) || weight(at) > most_weight {
            return false;
        }
        (at, tile) = (nav.grid.step(at, dir), tile.offset(dir.offset().0, dir.offset().1));
    }
    true
}
