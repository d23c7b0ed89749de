//! Walks along a passage one tile wide, for the swap technique to look ahead. What counts as a junction decides
//! results.

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::arbitrate::reservations::ReservationTable;
use crate::routing::FlowCell;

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
            && nav.two_way_landings(tile_index).next().is_some()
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

/// Whether `pusher`, going from `start` in `dir`, would drive `pushed` to where it must come back past the pusher.
///
/// As in the paper, it plays the push forward along the corridor, until the pusher would stop or reaches a dead end. If
/// a junction comes first, the other can step aside there.
pub(super) fn is_swap_required(
    table: &ReservationTable<'_>,
    pusher: Slot,
    pushed: Slot,
    start: TileIndex,
    dir: Dir,
) -> bool {
    let scene = &table.scene;
    let wants = |agent: Slot, from: TileIndex, dir: Dir| scene.flow_cell_on(agent, from).nearer().has(dir);
    let ends_on = |agent: Slot, tile_index: TileIndex| scene.flow_cell_on(agent, tile_index) == FlowCell::END;
    // The corridor is as the pushed agent finds it: a door that only the pusher can open is a dead end.
    let walker = if scene.size(pushed) == 1 { pushed } else { pusher };
    let tiles = || corridor(table, walker, start, dir);
    let mut rest = tiles().enumerate();
    let first = rest.next().expect("a corridor has its first tile");
    // Nearly always a junction is next, and then no flow cell needs to come from memory.
    if first.1.is_junction() && !scene.may_end_on(pusher, start) {
        return false;
    }
    let stops = |(_, at): &(usize, CorridorTile)| !wants(pusher, at.from, at.dir) || at.is_dead_end();
    let Some((index, last)) = Some(first).filter(stops).or_else(|| rest.find(stops)) else { return false };

    // The push ends with the pusher on `last.from`, and the other on `last.tile_index`.
    let pusher_goes_on = wants(pusher, last.from, last.dir);
    if !pusher_goes_on && !ends_on(pusher, last.from) {
        return false;
    } else if scene.flags(pushed).follows_route() {
        let wants_back = wants(pushed, last.tile_index, last.dir.opposite());
        if pusher_goes_on || !wants_back {
            return wants_back || (pusher_goes_on && !ends_on(pusher, last.tile_index));
        }
        // Once the pusher is on its goal, the other can push it back out, unless its own goal is on the way.
        if tiles().take(index.saturating_sub(1)).any(|at| ends_on(pushed, at.tile_index)) {
            return true;
        }
    }
    // Otherwise a swap is required only in a dead end that holds more agents than fit beyond the pusher.
    let (end_index, end) = rest.last().unwrap_or((index, last));
    let is_occupied =
        |at: &CorridorTile| table.is_within_bounds(at.tile_index) && table.occupancy.get(at.tile_index).is_some();
    let room = end_index - index + usize::from(!pusher_goes_on);
    end.is_dead_end() && tiles().filter(is_occupied).count() > room
}

/// Whether an agent that backs off from `tile_index`, against `ahead`, comes to a junction.
pub(super) fn is_swap_possible(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool {
    let start = table.scene.grid.step(tile_index, ahead);
    corridor(table, slot, start, ahead.opposite()).any(|at| at.is_junction())
}
