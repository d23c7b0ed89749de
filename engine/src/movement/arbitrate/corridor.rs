//! The swap technique's look down a passage one tile wide. This decides results.
//!
//! The navigation view knows where a corridor ends. An agent's route leads along it up to one tile and no further, so
//! bisection finds that tile, and a look costs about the same however long the corridor is.

use super::reservations::ReservationTable;
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::scene::MovementScene;
use crate::routing::FlowCell;
use crate::world::nav::{Corridor, CorridorEnd, CorridorTile};

/// Only this many tiles at either end of a dead end are searched for agents who must fit into it.
const COUNTED_TILES: usize = 16;

/// As in the paper, this plays the push forward along the corridor, until the pusher would stop or reaches a dead end.
/// If a junction comes first, the other can step aside there.
pub(super) fn is_swap_required(
    table: &ReservationTable<'_>,
    pusher: Slot,
    pushed: Slot,
    start: TileIndex,
    dir: Dir,
) -> bool {
    let scene = &table.scene;
    // The corridor is as the pushed agent finds it: a door that only the pusher can open is a dead end.
    let nav = scene.nav(if scene.size(pushed) == 1 { pushed } else { pusher });
    // Nearly always a junction is next, and then no flow cell needs to come from memory.
    let (agents, lane) = scene.agent(pusher);
    if nav.exits(scene.grid.step(start, dir)).without(dir.opposite()).has_several()
        && (agents.exit_portal[lane].skips_route() || !scene.may_end_on(pusher, start))
    {
        return false;
    }
    // Nobody comes back over a one-way edge, so backing off from one would be in vain.
    if nav.one_way_steps(start).has(dir) {
        return false;
    }
    let corridor = nav.corridor(start, dir);
    let (length, is_dead_end) = (corridor.len(), corridor.end == CorridorEnd::DeadEnd);
    if corridor.end == CorridorEnd::Ring || (length > COUNTED_TILES && !is_swap_possible(table, pusher, start, dir)) {
        return false;
    }
    // Nor is one needed if the corridor has a way out, and the pusher cannot stop in it.
    let is_far = agents.exit_portal[lane].skips_route() && corridor.is_short_and_within(start.chunk());
    if !is_dead_end && (is_far || !scene.may_end_near(pusher, start, length)) {
        return false;
    }
    let from = |at: CorridorTile| scene.grid.step(at.tile_index, at.dir.opposite());
    let ends_on = |agent: Slot, tile_index: TileIndex| scene.flow_cell_on(agent, tile_index) == FlowCell::END;
    let steps = steps_along(scene, pusher, &corridor, 0);
    let pusher_goes_on = steps == length;
    // The push ends with the pusher on the tile before `last`, and the other on it.
    let index = steps.min(length - 1);
    let last = corridor.tile(index);
    if if pusher_goes_on { !is_dead_end } else { !ends_on(pusher, from(last)) } {
        return false;
    } else if scene.flags(pushed).follows_route() {
        let its_cell = scene.flow_cell_on(pushed, last.tile_index);
        // A field may cover only the agent's way. A tile that it leaves out is then off that way.
        let wants_back = its_cell == FlowCell::NONE || its_cell.nearer().has(last.dir.opposite());
        if pusher_goes_on || !wants_back {
            return wants_back || (pusher_goes_on && !ends_on(pusher, last.tile_index));
        }
        // Once the pusher is on its goal, the other can push it back out, unless its own goal is on the way.
        let its_last = steps_along(scene, pushed, &corridor, 1) - 1;
        if its_last + 1 < index && ends_on(pushed, corridor.tile(its_last).tile_index) {
            return true;
        }
    }
    // Otherwise a swap is required only in a dead end that holds more agents than fit beyond the pusher.
    let is_occupied = |&index: &usize| {
        let tile_index = corridor.tile(index).tile_index;
        table.is_within_bounds(tile_index) && table.occupancy.get(tile_index).is_some()
    };
    let near = length.min(COUNTED_TILES);
    let counted = (0..near).chain(length.saturating_sub(COUNTED_TILES).max(near)..length);
    is_dead_end && counted.filter(is_occupied).count() > length - 1 - index + usize::from(!pusher_goes_on)
}

pub(super) fn is_swap_possible(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool {
    let scene = &table.scene;
    scene.nav(slot).corridor(scene.grid.step(tile_index, ahead), ahead.opposite()).end == CorridorEnd::Junction
}

/// The first tile of a corridor, from `first` on, that an agent's route does not lead onto, or else its length.
fn steps_along(scene: &MovementScene<'_>, slot: Slot, corridor: &Corridor, first: usize) -> usize {
    let leads_onto = |index: usize| {
        let CorridorTile { tile_index, dir } = corridor.tile(index);
        scene.flow_cell_on(slot, scene.grid.step(tile_index, dir.opposite())).nearer().has(dir)
    };
    // Doubling first finds the nearest stop, if a goal crosses the corridor several times.
    let (mut low, mut stride) = (first, 1);
    while low + stride <= corridor.len() && leads_onto(low + stride - 1) {
        (low, stride) = (low + stride, 2 * stride);
    }
    let mut high = corridor.len().min(low + stride - 1);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if leads_onto(middle) { (middle + 1, high) } else { (low, middle) };
    }
    low
}
