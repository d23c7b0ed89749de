//! Passing where there is no room to pass: the swap technique of LaCAM* (Okumura, 2023).
//!
//! Pushing an agent into a dead end, or past the pusher's goal, only puts off the conflict. So the pusher looks down
//! the corridor, and if it comes to that, backs off to the last junction and draws the other out after it.

use super::candidates::Options;
use super::pibt::{Arbiter, Frame};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::Swaps;
use crate::movement::intent::{Intent, Mood};
use crate::movement::proposals::Step;
use crate::routing::FlowCell;

/// A longer corridor, which may be a loop, counts as leading nowhere special.
const MAX_LOOK_TILES: usize = 4096;

/// A tile of a corridor.
#[derive(Clone, Copy)]
struct Stretch {
    from: TileIndex,
    dir: Dir,
    tile_index: TileIndex,
    /// The ways on, other than back.
    exits: Dirs,
}

impl Arbiter<'_> {
    /// If the agent that heads a chain must let another out, it tries to, and this says whether it moved.
    #[inline(never)]
    pub(crate) fn back_off(&mut self, frame: Frame) -> Option<bool> {
        let (Frame { slot, tile_index, .. }, intent) = (frame, frame.intent.unpack());
        let (grid, occupancy, ahead) = (&self.scene.arena.grid, &self.scene.arena.occupancy, intent.first);
        if self.scene.swaps == Swaps::Always || ahead.is_diagonal() || intent.is(Mood::GENTLE | Mood::WANTS_LINK) {
            return None;
        }
        let neighbour = |dir: Dir| occupancy.get(grid.step(tile_index, dir));
        let is_stranger = |&other: &Slot| !self.scene.share_a_goal(slot, other);
        let is_cornered = |&other: &Slot| {
            self.yielding(other, intent.team).is_some() && self.must_pass(slot, other, tile_index, ahead)
        };
        let cornered = neighbour(ahead).filter(is_cornered).filter(is_stranger);
        // Going in ahead of one who has further to go is the same conflict, a tick later.
        let follows = |&other: &Slot| self.must_pass(other, slot, tile_index, ahead) && self.scene.flags(other).walks();
        let behind = || {
            let mut sides = (intent.steps & Dirs::STRAIGHT).without(ahead).iter();
            sides.find_map(|dir| neighbour(dir).filter(follows).filter(is_stranger).map(|other| (other, dir)))
        };
        let (other, side) = cornered.map(|other| (other, ahead)).or_else(behind)?;
        if !self.has_room_behind(slot, tile_index, ahead) {
            return None;
        }
        let (away, its_way) =
            ((intent.steps & !intent.nearer).without(side), self.scene.flow_cell_on(other, tile_index).nearer());
        let has_moved = self.push(Frame { options: Options::new([away & !its_way, away]), ..frame }, false);
        let drawn = self.yielding(other, intent.team).filter(|it| it.steps.has(side.opposite()) && !it.is(Mood::LARGE));
        if let Some(its_intent) = drawn.filter(|_| has_moved) {
            let options = Options::new([Dirs::only(side.opposite())]);
            self.push(Frame::new(other, grid.step(tile_index, side), its_intent, options), false);
        }
        Some(has_moved)
    }

    /// Whether a pushed agent, by going its own way, would get in front of a pusher who must then pass it.
    #[inline(never)]
    pub(crate) fn is_leading_astray(
        &self,
        slot: Slot,
        tile_index: TileIndex,
        intent: Intent,
        pusher: Slot,
        step: Step,
    ) -> bool {
        let ahead = intent.first;
        !intent.best.is_empty()
            && !ahead.is_diagonal()
            && step != Some(ahead.opposite())
            && self.scene.swaps != Swaps::Always
            && self.must_pass(pusher, slot, tile_index, ahead)
            && !self.scene.share_a_goal(slot, pusher)
            && self.has_room_behind(slot, tile_index, ahead)
    }

    /// Whether `pusher`, going from `start` in `dir`, would drive `pushed` to where it must come back past the pusher.
    fn must_pass(&self, pusher: Slot, pushed: Slot, start: TileIndex, dir: Dir) -> bool {
        let wants = |agent: Slot, from: TileIndex, dir: Dir| self.scene.flow_cell_on(agent, from).nearer().has(dir);
        // A door that only the pusher can open ends the corridor for the other.
        let walker = if self.scene.size(pushed) == 1 { pushed } else { pusher };
        let mut corridor = self.corridor(walker, start, dir).enumerate();
        let stops = |(_, at): &(usize, Stretch)| !wants(pusher, at.from, at.dir) || at.exits.is_empty();
        let first = corridor.next().expect("a corridor has its first tile");
        // Nearly always a junction is next, and the hints need not come from memory.
        if first.1.exits.has_several() && !self.scene.may_end_on(pusher, start) {
            return false;
        }
        let Some((index, last)) = Some(first).filter(stops).or_else(|| corridor.find(stops)) else { return false };
        let goes_on = wants(pusher, last.from, last.dir);
        if !goes_on && self.scene.flow_cell_on(pusher, last.from) != FlowCell::END {
            return false;
        } else if self.scene.flags(pushed).follows_route() {
            let wants_back = wants(pushed, last.tile_index, last.dir.opposite());
            if goes_on || !wants_back {
                return wants_back || (goes_on && self.scene.flow_cell_on(pusher, last.tile_index) != FlowCell::END);
            }
            // Once the pusher is on its goal, the other can push it back out, unless its own goal is on the way.
            if self
                .corridor(walker, start, dir)
                .take(index.saturating_sub(1))
                .any(|at| self.scene.flow_cell_on(pushed, at.tile_index) == FlowCell::END)
            {
                return true;
            }
        }
        // What is left is whether all who are in a dead end fit beyond the pusher.
        let (end, dead_end) = corridor.last().unwrap_or((index, last));
        let is_occupied = |at: &Stretch| {
            self.is_within_bounds(at.tile_index) && self.scene.arena.occupancy.get(at.tile_index).is_some()
        };
        let room = end - index + usize::from(!goes_on);
        dead_end.exits.is_empty() && self.corridor(walker, start, dir).filter(is_occupied).count() > room
    }

    /// Whether backing off from `tile_index`, against `ahead`, leads to a junction.
    fn has_room_behind(&self, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool {
        let start = self.scene.arena.grid.step(tile_index, ahead);
        self.corridor(slot, start, ahead.opposite()).any(|at| at.exits.has_several())
    }

    /// The tiles from `start` in `dir`, up to the first junction or dead end.
    fn corridor(&self, slot: Slot, start: TileIndex, dir: Dir) -> impl Iterator<Item = Stretch> {
        let (nav, occupancy) = (self.scene.nav(slot), &self.scene.arena.occupancy);
        let stretch = move |from: TileIndex, dir: Dir| {
            let tile_index = nav.grid.step(from, dir);
            let is_full_niche = |side: Dir| {
                let niche = nav.grid.step(tile_index, side);
                !nav.steps(niche).has_several()
                    && self.is_within_bounds(niche)
                    && occupancy.get(niche).is_some_and(|other| self.scene.flags(other).is_settled())
            };
            let mut exits = (nav.steps(tile_index) & Dirs::STRAIGHT).without(dir.opposite());
            if tile_index.is_in(&nav.chunk(tile_index.chunk()).link_ends)
                && nav.links.leaving(tile_index).any(|link| nav.links.cost(link.to, tile_index).is_some())
            {
                exits = Dirs::STRAIGHT;
            } else if exits.has_several() {
                exits = exits.iter().filter(|&side| !is_full_niche(side)).collect();
            }
            Stretch { from, dir, tile_index, exits }
        };
        let onward = move |at: &Stretch| {
            at.exits.first().filter(|_| !at.exits.has_several()).map(|dir| stretch(at.tile_index, dir))
        };
        std::iter::successors(Some(stretch(start, dir)), onward).take(MAX_LOOK_TILES)
    }
}
