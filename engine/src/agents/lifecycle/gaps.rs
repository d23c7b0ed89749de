//! Keeps a large body that cannot get to its goal from waiting before a gap that smaller ones need. This decides results.

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, TileSet, body_bounds};
use crate::routing::RouteTarget;
use crate::world::nav::Nav;
use crate::world::terrain::World;
use crate::{Rect, Tile};

/// Whether a body on `anchor` is within `clearance` steps of floor that it is too large to get to.
pub(super) fn is_before_gap(world: &World, nav: &Nav, anchor: TileIndex, clearance: u32) -> bool {
    let (grid, size) = (&nav.grid, nav.abilities.size);
    let can_cover = |tile: TileIndex| {
        let overhang = 1 - i32::from(size);
        let anchors = Rect::new(grid.tile(tile).offset(overhang, overhang), grid.tile(tile)).tiles();
        anchors.filter_map(|it| grid.index_of(it)).any(|it| nav.component(it) == nav.component(anchor))
    };
    let mut ring: Vec<_> = body_bounds(grid.tile(anchor), size).tiles().collect();
    let mut seen = TileSet::default();
    seen.extend(grid.body(anchor, size));
    for _ in (0..clearance).filter(|_| size > 1) {
        let beside = ring.iter().flat_map(|&tile| {
            let is_open = move |&dir: &Dir| !nav.abilities.is_hindered(world, Rect::new(tile, tile), dir);
            Dirs::STRAIGHT.iter().filter(is_open).map(move |dir| tile.beside(dir))
        });
        let floor = beside
            .filter_map(|tile| grid.index_of(tile))
            .filter(|&it| nav.abilities.covers(world, it) && seen.insert(it));
        let floor: Vec<_> = floor.collect();
        if !floor.iter().all(|&tile| can_cover(tile)) {
            return true;
        }
        ring = floor.into_iter().map(|tile| grid.tile(tile)).collect();
    }
    false
}

/// Those of the `nearest` anchors to a target that are before no gap. If there are none, the nearest such anchors around
/// them, and failing that the same.
pub(super) fn clear_of_gaps(
    world: &World,
    nav: &Nav,
    target: &RouteTarget,
    nearest: Vec<Tile>,
    clearance: u32,
) -> Vec<Tile> {
    let grid = &nav.grid;
    let Some(first) = nearest.first().and_then(|&tile| grid.index_of(tile)) else { return nearest };
    let is_clear = |&tile: &Tile| {
        let anchor = grid.index_of(tile).filter(|&it| nav.stands(it) && nav.component(it) == nav.component(first));
        anchor.is_some_and(|anchor| !is_before_gap(world, nav, anchor, clearance))
    };
    let mut clear: Vec<_> = nearest.iter().copied().filter(is_clear).collect();
    if clear.is_empty() {
        let mut around: Vec<_> = body_bounds(nearest[0], 1).widened(2 * clearance as i32).tiles().collect();
        around.sort_by_key(|&tile| target.remoteness(tile));
        let mut rings = around.chunk_by(|&a, &b| target.remoteness(a) == target.remoteness(b));
        clear = rings
            .find_map(|ring| {
                Some(ring.iter().copied().filter(is_clear).collect::<Vec<_>>()).filter(|it| !it.is_empty())
            })
            .unwrap_or(nearest);
    }
    clear
}
