//! Walks along a passage one tile wide, for the swap technique to look ahead. What counts as a junction decides
//! results.

use super::links;
use super::reservations::ReservationTable;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;

/// A tile of a corridor, and the step that led to it.
#[derive(Clone, Copy)]
pub(super) struct CorridorTile {
    pub from: TileIndex,
    pub dir: Dir,
    pub tile_index: TileIndex,
    /// The ways on, other than back.
    exits: Dirs,
}

impl CorridorTile {
    #[inline]
    pub fn is_junction(&self) -> bool {
        self.exits.has_several()
    }

    #[inline]
    pub fn is_dead_end(&self) -> bool {
        self.exits.is_empty()
    }
}

/// The tiles after `start` in `dir`, as the agent in `slot` finds them, up to the first junction or dead end.
///
/// A two-way link makes a junction. A niche of one tile in which somebody has settled makes none.
pub(super) fn corridor(
    table: &ReservationTable<'_>,
    slot: Slot,
    start: TileIndex,
    dir: Dir,
) -> impl Iterator<Item = CorridorTile> {
    let nav = table.scene.nav(slot);
    let enter = move |from: TileIndex, dir: Dir| {
        let tile_index = nav.grid.step(from, dir);
        let is_full_niche = |side: Dir| {
            let niche = nav.grid.step(tile_index, side);
            !nav.steps(niche).has_several()
                && table.is_within_bounds(niche)
                && table.occupancy.get(niche).is_some_and(|other| table.scene.flags(other).is_settled())
        };
        let mut exits = (nav.steps(tile_index) & Dirs::STRAIGHT).without(dir.opposite());
        if tile_index.is_in(&nav.chunk(tile_index.chunk()).link_ends)
            && links::two_way_landings(nav, tile_index).next().is_some()
        {
            exits = Dirs::STRAIGHT;
        } else if exits.has_several() {
            exits = exits.iter().filter(|&side| !is_full_niche(side)).collect();
        }
        CorridorTile { from, dir, tile_index, exits }
    };
    let onward =
        move |at: &CorridorTile| at.exits.first().filter(|_| !at.is_junction()).map(|dir| enter(at.tile_index, dir));
    std::iter::successors(Some(enter(start, dir)), onward).take(table.scene.rules.corridor_look_tiles)
}
