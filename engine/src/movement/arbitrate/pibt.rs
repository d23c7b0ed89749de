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
//! # Queues
//!
//! In the paper, whoever is pushed goes anywhere, so a queue never stands. Here a member that [queues](super::queues)
//! may only go its own way. If it cannot, it *waits*: no other queue tries it again in this tick, but counterflow can
//! still push it aside.
//!
//! # The swap technique
//!
//! Pushing an agent into a dead end, or past the pusher's goal, only puts off the conflict: the two must change order.
//! So in a corridor the pusher looks ahead. If such a swap is [required](Policy::is_swap_required), and is
//! [possible](Policy::is_swap_possible) because there is a junction behind, the pusher [backs off](Arbiter::swap) and pulls the
//! other after it. Tick by tick they reach the junction, where plain PIBT lets them pass. No two agents trade tiles.

use std::marker::PhantomData;

use super::chain::{Attempt, CandidateSteps, ChainMember};
use super::reservations::ReservationTable;
use super::{fast_chain, links, queues, yielding};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags, PackedIntent};
use crate::movement::proposals::{MoveDecision, StepDir};
use crate::movement::scene::CrowdView;
use crate::movement::swaps::Swaps;
use crate::{AgentId, Rect};

#[derive(Debug, Default)]
pub(crate) struct ArbiterScratch {
    /// The members of the chain, from its head on, but for the last.
    stack: Vec<ChainMember>,
    /// While a large body clears its way: the area that nobody may be pushed into.
    pub keep_clear: Option<Rect>,
    /// Meanwhile, who has moved to which tile, so that it can be undone.
    pub undo_log: Vec<(Slot, TileIndex)>,
    pub counterflow: queues::Counterflow,
    /// How many large bodies are waiting for the one ahead to have its turn.
    pub file_length: u32,
    /// The tiles that are [claimed](Arbiter::claim).
    pub claims: Vec<TileIndex>,
    /// Where each agent that took a link came out.
    pub landings: Vec<(Slot, TileIndex)>,
    /// Each agent that was stopped by one whom it may not push, and that one.
    pub contacts: Vec<(AgentId, AgentId)>,
}

impl ArbiterScratch {
    /// Whether chains run for a large body's sake. They may then begin far outside the block.
    #[inline(always)]
    fn is_for_a_body(&self) -> bool {
        self.keep_clear.is_some() || self.file_length > 0
    }
}

/// All that versions of the rules do differently in a contest.
pub(crate) trait Policy: Sized {
    /// Whether the members of a chain can queue.
    const QUEUES_STAND: bool;

    /// Takes the turn of a mover that is still undecided.
    fn take_turn(arbiter: &mut Arbiter<'_, Self>, slot: Slot, tile_index: TileIndex, intent: PackedIntent);

    /// Whether a mover that was pushed in vain still gets to [meet its blockers](Self::meet_blockers).
    fn meets_blockers(crowd: CrowdView<'_>) -> bool;

    /// Deals with those who have stopped a mover, and whom it cannot push.
    fn meet_blockers(arbiter: &mut Arbiter<'_, Self>, slot: Slot, tile_index: TileIndex, intent: Intent);

    /// Whether `pusher`, going from `start` in `dir`, would drive `pushed` to where it must come back past the pusher.
    fn is_swap_required(table: &ReservationTable<'_>, pusher: Slot, pushed: Slot, start: TileIndex, dir: Dir) -> bool;

    /// Whether an agent that backs off from `tile_index`, against `ahead`, comes to a junction.
    fn is_swap_possible(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, ahead: Dir) -> bool;
}

/// Runs chains, within one block or in the serial pass.
pub(crate) struct Arbiter<'a, P> {
    pub table: ReservationTable<'a>,
    pub scratch: &'a mut ArbiterScratch,
    /// Whether the head of a chain queues, unless there is counterflow near it.
    pub queues_stand: bool,
    policy: PhantomData<P>,
}

/// Whether the last member of a chain may take the tile that its head leaves, so that the chain turns as a ring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChainRotation {
    Allowed,
    /// The head is making room for somebody else.
    Forbidden,
}

impl<'a, P: Policy> Arbiter<'a, P> {
    pub fn new(table: ReservationTable<'a>, scratch: &'a mut ArbiterScratch) -> Self {
        Arbiter { table, scratch, queues_stand: P::QUEUES_STAND, policy: PhantomData }
    }

    /// Runs a chain from `head`, and says whether it has moved. If not, all whom it tried stay or wait.
    #[inline(always)]
    pub fn pibt(&mut self, head: ChainMember, rotation: ChainRotation) -> bool {
        let head_chunk = self.table.occupancy.enter(head.tile_index.chunk());
        match rotation {
            ChainRotation::Allowed => head_chunk.vacate(head.tile_index),
            ChainRotation::Forbidden => head_chunk.reserve(head.tile_index, head.slot),
        }
        let may_go_fast = self.table.scene.swaps == Swaps::Never
            && !head.intent.is(IntentFlags::GENTLE)
            && !self.scratch.is_for_a_body();
        let mut last = head;
        let has_moved = loop {
            if may_go_fast
                && let Some(has_moved) = fast_chain::extend(
                    &self.table,
                    &mut self.scratch.stack,
                    &mut last,
                    P::QUEUES_STAND && head.intent.is(IntentFlags::QUEUES),
                )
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
            table.stop(table.occupancy.enter(last.tile_index.chunk()), last);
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
            if table.is_serial() || self.scratch.keep_clear.is_some() {
                self.log_chain(*last, target);
            }
            return Some(true);
        };
        // Priority inheritance: the occupant has its turn now.
        let must_step_aside = |intent| would_need_swap::<P>(table, last.slot, attempt, occupant, intent);
        let push =
            yielding::ChainPush { head: head.intent.unpack(), earlier: &self.scratch.stack, pusher: last, attempt };
        let mut pushed = yielding::pushed_member(table, push, occupant, must_step_aside)?;
        if P::QUEUES_STAND {
            pushed = queues::hold_back(table, last, step, pushed)?;
            last.intent = queues::after_pushing(last.intent, pushed.intent.is(IntentFlags::QUEUES));
        }
        table.reserve(last.slot, target, MoveDecision::moved(step));
        self.scratch.stack.push(std::mem::replace(last, pushed));
        None
    }

    /// If the `head` of a chain must swap with a neighbour and can, it backs off and pulls the neighbour after it. This
    /// then says whether the head has moved.
    #[inline(never)]
    pub fn swap(&mut self, head: ChainMember) -> Option<bool> {
        let (ChainMember { slot, tile_index, .. }, intent) = (head, head.intent.unpack());
        let (partner, side) = swap_partner::<P>(&self.table, slot, tile_index, intent)?;
        if !P::is_swap_possible(&self.table, slot, tile_index, intent.preferred) {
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

    /// Keeps others off a tile for this tick, if it is vacant. It then seems to hold the agent in `slot`, whom nobody may
    /// push any more.
    pub fn claim(&mut self, slot: Slot, tile_index: TileIndex) {
        if self.table.occupancy.get(tile_index).is_none() {
            self.table.occupancy.enter(tile_index.chunk()).reserve(tile_index, slot);
            self.scratch.claims.push(tile_index);
        }
    }

    /// Moves a body to `target`, where nobody else stands.
    pub fn put_body(&mut self, slot: Slot, Attempt { step, target }: Attempt) {
        let ReservationTable { scene, occupancy, .. } = &self.table;
        let (grid, anchor, size) = (scene.grid, scene.tile_index(slot), scene.size(slot));
        let reserve = |tile_index: TileIndex| occupancy.enter(tile_index.chunk()).reserve(tile_index, slot);
        if let Some(dir) = step {
            grid.leading_edge(target, size, dir.opposite()).for_each(|tile_index| occupancy.set(tile_index, None));
            grid.leading_edge(anchor, size, dir).for_each(reserve);
        } else {
            grid.body(anchor, size).for_each(|tile_index| occupancy.set(tile_index, None));
            grid.body(target, size).for_each(reserve);
        }
        self.log_move(slot, step, target);
    }

    /// Logs the moves of a chain whose `last` member has ended on `target`, and empties the stack.
    fn log_chain(&mut self, last: ChainMember, mut target: TileIndex) {
        let mut member = Some(last);
        while let Some(ChainMember { slot, tile_index, .. }) = member {
            self.log_move(slot, self.table.proposals.decision(slot).heading().dir(), target);
            (member, target) = (self.scratch.stack.pop(), tile_index);
        }
    }

    /// Decides that an agent moves to `target`, and notes its landing, and how to undo it.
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
fn swap_partner<P: Policy>(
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
            && P::is_swap_required(table, slot, other, tile_index, ahead)
    };
    let in_front = neighbour(ahead).filter(is_cornered).filter(has_other_goal);
    // Entering a corridor ahead of a walker who has further to go is the same conflict, a tick later.
    let would_corner_it =
        |&other: &Slot| P::is_swap_required(table, other, slot, tile_index, ahead) && scene.flags(other).walks();
    let following = || {
        let mut sides = (intent.steps & Dirs::STRAIGHT).without(ahead).iter();
        sides.find_map(|dir| neighbour(dir).filter(would_corner_it).filter(has_other_goal).map(|other| (other, dir)))
    };
    in_front.map(|other| (other, ahead)).or_else(following)
}

/// Whether an agent that is `pushed` by `attempt` would, by going its own way, enter a corridor in front of a pusher
/// who must then swap with it. It had better step aside while it can.
#[inline(never)]
fn would_need_swap<P: Policy>(
    table: &ReservationTable<'_>,
    pusher: Slot,
    attempt: Attempt,
    pushed: Slot,
    intent: Intent,
) -> bool {
    let ahead = intent.preferred;
    !intent.best.is_empty()
        && !ahead.is_diagonal()
        && attempt.step != Some(ahead.opposite())
        && table.scene.swaps != Swaps::Always
        && P::is_swap_required(table, pusher, pushed, attempt.target, ahead)
        && !table.scene.share_a_goal(pushed, pusher)
        && P::is_swap_possible(table, pushed, attempt.target, ahead)
}
