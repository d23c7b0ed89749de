//! Priority inheritance with backtracking (PIBT: Okumura, Machida, Défago and Tamura, 2022), with the swap technique of
//! LaCAM* (Okumura, 2023). All of it decides results.
//!
//! # PIBT
//!
//! ```text
//! pibt(agent):                                           Arbiter::pibt
//!     for each candidate tile, best first:               next_attempt
//!         skip it if it is reserved                      try_next: a vertex conflict
//!         skip it if the pusher comes from it            try_next: a swap conflict
//!         reserve it
//!         if an undecided agent stands there:
//!             if not pibt(that agent): continue          priority inheritance, and backtracking
//!         return valid
//!     reserve its own tile, and return invalid
//! ```
//!
//! The recursion is a loop over a stack, the *chain*. Its *head* is the agent whose turn it is. Each member reserves
//! its tile at once, and the agent whom it displaces is next. So a chain that succeeds has nothing left to do, and one
//! look at the tiles around tells a member all that it can still try.
//!
//! Unlike in the paper, diagonals must not cross, a game may allow [`Swaps`] outright, and not every agent can be
//! pushed. [`yielding`] says who can, and sorts their candidates.
//!
//! # The swap technique
//!
//! Pushing an agent into a dead end, or past the pusher's goal, only puts off the conflict: the two must change order.
//! So in a corridor the pusher looks ahead. If such a swap is [required](is_swap_required), and is
//! [possible](is_swap_possible) because there is a junction behind, the pusher [backs off](Arbiter::swap) and pulls the
//! other after it. Tick by tick they reach the junction, where plain PIBT lets them pass. No two agents trade tiles.

use super::chain::{Attempt, CandidateSteps, ChainMember};
use super::corridor::{CorridorTile, corridor};
use super::reservations::ReservationTable;
use super::{fast_chain, links, yielding};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags, PackedIntent};
use crate::movement::proposals::{MoveDecision, StepDir};
use crate::movement::swaps::Swaps;
use crate::routing::FlowCell;
use crate::{AgentId, Rect};

#[derive(Debug, Default)]
pub(super) struct ArbiterScratch {
    /// The members of the chain, from its head on, but for the last.
    stack: Vec<ChainMember>,
    /// While a large body clears its way: the area that nobody may be pushed into.
    pub keep_clear: Option<Rect>,
    /// Meanwhile, who has moved to which tile, so that it can be undone.
    pub undo_log: Vec<(Slot, TileIndex)>,
    /// Where each agent that took a link came out.
    pub landings: Vec<(Slot, TileIndex)>,
    /// Each agent that was stopped by one whom it may not push, and that one.
    pub contacts: Vec<(AgentId, AgentId)>,
}

/// Runs chains, within one block or in the serial pass.
pub(super) struct Arbiter<'a> {
    pub table: ReservationTable<'a>,
    pub scratch: &'a mut ArbiterScratch,
}

/// Whether the last member of a chain may take the tile that its head leaves, so that the chain turns as a ring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChainRotation {
    Allowed,
    /// The head is making room for somebody else.
    Forbidden,
}

impl Arbiter<'_> {
    /// Runs a chain from `head`, and says whether it has moved. If not, all whom it tried have reserved their own
    /// tiles.
    #[inline(always)]
    pub fn pibt(&mut self, head: ChainMember, rotation: ChainRotation) -> bool {
        let head_chunk = self.table.occupancy.enter(head.tile_index.chunk());
        match rotation {
            ChainRotation::Allowed => head_chunk.vacate(head.tile_index),
            ChainRotation::Forbidden => head_chunk.reserve(head.tile_index, head.slot),
        }
        let may_go_fast = self.table.scene.swaps == Swaps::Never && !head.intent.is(IntentFlags::GENTLE);
        let mut last = head;
        let has_moved = loop {
            if may_go_fast && let Some(has_moved) = fast_chain::extend(&self.table, &mut self.scratch.stack, &mut last)
            {
                break has_moved;
            }
            if let Some(has_moved) = self.try_next(&mut last, head) {
                break has_moved;
            }
        };
        if has_moved && rotation == ChainRotation::Forbidden {
            head_chunk.vacate(head.tile_index);
        }
        self.scratch.stack.clear();
        has_moved
    }

    /// Tries one candidate of a chain's `last` member. If that ends the chain, it says whether the chain has moved.
    #[inline(never)]
    fn try_next(&mut self, last: &mut ChainMember, head: ChainMember) -> Option<bool> {
        let table = &self.table;
        let Some(attempt @ Attempt { step, target }) = next_attempt(table, last) else {
            // Backtracking: the member stays, and its pusher must try something else.
            table.reserve(last.slot, last.tile_index, MoveDecision::STAYS);
            let Some(pusher) = self.scratch.stack.pop() else { return Some(false) };
            *last = pusher;
            return None;
        };
        // Every other pusher's tile is reserved by the member before it, so only the head's can be swapped for.
        let length = self.scratch.stack.len() + 1;
        let is_swap_conflict = || target == head.tile_index && length == 2 && !may_trade_tiles(table, head.intent);
        let is_crossing = |dir: Dir| dir.is_diagonal() && table.crosses_a_diagonal(last.tile_index, dir);
        let is_kept_clear = |area: Rect| length > 1 && area.contains(table.scene.grid.tile(target));
        if table.is_reserved(target)
            || is_swap_conflict()
            || step.is_some_and(is_crossing)
            || self.scratch.keep_clear.is_some_and(is_kept_clear)
        {
            return None;
        }
        let Some(occupant) = table.occupancy.get(target) else {
            table.reserve(last.slot, target, MoveDecision::moved(step));
            if table.is_serial() {
                self.log_chain(*last, target);
            }
            return Some(true);
        };
        // Priority inheritance: the occupant has its turn now.
        let must_step_aside = |intent| would_need_swap(table, last.slot, attempt, occupant, intent);
        let push =
            yielding::ChainPush { head: head.intent.unpack(), earlier: &self.scratch.stack, pusher: last, attempt };
        let pushed = yielding::pushed_member(table, push, occupant, must_step_aside)?;
        table.reserve(last.slot, target, MoveDecision::moved(step));
        self.scratch.stack.push(std::mem::replace(last, pushed));
        None
    }

    /// If the `head` of a chain must swap with a neighbour and can, it backs off and pulls the neighbour after it. This
    /// then says whether the head has moved.
    #[inline(never)]
    pub fn swap(&mut self, head: ChainMember) -> Option<bool> {
        let (ChainMember { slot, tile_index, .. }, intent) = (head, head.intent.unpack());
        let (partner, side) = swap_partner(&self.table, slot, tile_index, intent)?;
        if !is_swap_possible(&self.table, slot, tile_index, intent.preferred) {
            return None;
        }
        // The paper reverses the candidates. Here they are the steps that get no nearer, best off the partner's way.
        let away = (intent.steps & !intent.nearer).without(side);
        let partners_way = self.table.scene.flow_cell_on(partner, tile_index).nearer();
        let candidates = CandidateSteps::new([away & !partners_way, away]);
        let has_moved = self.pibt(ChainMember { candidates, ..head }, ChainRotation::Forbidden);

        let can_follow = |it: &Intent| it.steps.has(side.opposite()) && !it.is(IntentFlags::LARGE);
        let pulled = self.table.intent_if_pushable(partner, intent.team).filter(can_follow);
        if let Some(its_intent) = pulled.filter(|_| has_moved) {
            let its_tile = self.table.scene.grid.step(tile_index, side);
            let candidates = CandidateSteps::new([Dirs::only(side.opposite())]);
            self.pibt(ChainMember::new(partner, its_tile, its_intent, candidates), ChainRotation::Forbidden);
        }
        Some(has_moved)
    }

    /// Logs the moves of a chain whose `last` member has ended on `target`, and empties the stack.
    fn log_chain(&mut self, last: ChainMember, mut target: TileIndex) {
        let mut member = Some(last);
        while let Some(ChainMember { slot, tile_index, .. }) = member {
            self.log_move(slot, self.table.proposals.decision(slot).heading().dir(), target);
            (member, target) = (self.scratch.stack.pop(), tile_index);
        }
    }

    /// Decides that an agent moves to `target`, and notes what only the serial pass needs: a landing, and how to undo
    /// it.
    pub fn log_move(&mut self, slot: Slot, step: StepDir, target: TileIndex) {
        self.table.proposals.decide(slot, MoveDecision::moved(step));
        if step.is_none() {
            self.scratch.landings.push((slot, target));
        }
        if self.scratch.keep_clear.is_some() {
            self.scratch.undo_log.push((slot, target));
        }
    }
}

/// Takes a member's next candidate. A link goes first if the member wants it, and otherwise last.
fn next_attempt(table: &ReservationTable<'_>, member: &mut ChainMember) -> Option<Attempt> {
    let (grid, tile_index, intent) = (table.scene.grid, member.tile_index, member.intent.unpack());
    let chunk = table.occupancy.enter(tile_index.chunk());
    let neighbourhood = table.occupancy.neighbourhood(grid, chunk, tile_index, intent.steps);
    let pick = member.candidates.pick(neighbourhood, intent.preferred);
    if intent.is(IntentFlags::LINK_UNTRIED) && (intent.is(IntentFlags::WANTS_LINK) || pick.is_none()) {
        member.intent = member.intent.with(IntentFlags::LINK_UNTRIED, false);
        if let Some(landing) = links::landing(&table.scene, member) {
            return Some(Attempt { step: None, target: landing });
        }
    }
    let (dir, _) = pick?;
    member.candidates.remove(dir);
    Some(Attempt { step: Some(dir), target: grid.step(tile_index, dir) })
}

/// Whether the game lets the head of a chain trade tiles with the agent that it pushes.
#[inline(always)]
fn may_trade_tiles(table: &ReservationTable<'_>, head: PackedIntent) -> bool {
    match table.scene.swaps {
        Swaps::Never => false,
        Swaps::InDeadlock => head.is(IntentFlags::IMPATIENT),
        Swaps::Always => true,
    }
}

/// The neighbour with whom an agent must change order before it goes on, and the side on which that one stands.
/// Agents with one goal never need to.
fn swap_partner(
    table: &ReservationTable<'_>,
    slot: Slot,
    tile_index: TileIndex,
    intent: Intent,
) -> Option<(Slot, Dir)> {
    let (scene, ahead) = (&table.scene, intent.preferred);
    if scene.swaps == Swaps::Always || ahead.is_diagonal() || intent.is(IntentFlags::GENTLE | IntentFlags::WANTS_LINK) {
        return None;
    }
    let neighbour = |dir: Dir| table.occupancy.get(scene.grid.step(tile_index, dir));
    let has_other_goal = |&other: &Slot| !scene.share_a_goal(slot, other);
    let is_cornered = |&other: &Slot| {
        table.intent_if_pushable(other, intent.team).is_some()
            && is_swap_required(table, slot, other, tile_index, ahead)
    };
    let in_front = neighbour(ahead).filter(is_cornered).filter(has_other_goal);
    // Entering a corridor ahead of a walker who has further to go is the same conflict, a tick later.
    let would_corner_it =
        |&other: &Slot| is_swap_required(table, other, slot, tile_index, ahead) && scene.flags(other).walks();
    let following = || {
        let mut sides = (intent.steps & Dirs::STRAIGHT).without(ahead).iter();
        sides.find_map(|dir| neighbour(dir).filter(would_corner_it).filter(has_other_goal).map(|other| (other, dir)))
    };
    in_front.map(|other| (other, ahead)).or_else(following)
}

/// Whether an agent that is `pushed` by `attempt` would, by going its own way, enter a corridor in front of a pusher
/// who must then swap with it. It had better step aside while it can.
#[inline(never)]
fn would_need_swap(table: &ReservationTable<'_>, pusher: Slot, attempt: Attempt, pushed: Slot, intent: Intent) -> bool {
    let ahead = intent.preferred;
    !intent.best.is_empty()
        && !ahead.is_diagonal()
        && attempt.step != Some(ahead.opposite())
        && table.scene.swaps != Swaps::Always
        && is_swap_required(table, pusher, pushed, attempt.target, ahead)
        && !table.scene.share_a_goal(pushed, pusher)
        && is_swap_possible(table, pushed, attempt.target, ahead)
}

/// Whether `pusher`, going from `start` in `dir`, would drive `pushed` to where it must come back past the pusher.
///
/// As in the paper, it plays the push forward along the corridor, until the pusher would stop or reaches a dead end. If
/// a junction comes first, the other can step aside there.
fn is_swap_required(table: &ReservationTable<'_>, pusher: Slot, pushed: Slot, start: TileIndex, dir: Dir) -> bool {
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
fn is_swap_possible(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool {
    let start = table.scene.grid.step(tile_index, ahead);
    corridor(table, slot, start, ahead.opposite()).any(|at| at.is_junction())
}
