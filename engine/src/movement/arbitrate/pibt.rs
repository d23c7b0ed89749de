//! Priority inheritance: an agent pushes whoever is in its way, who pushes the next, until one finds room.
//!
//! Each member of a chain takes its tile at once, and the one whom it displaces is next. So a chain that succeeds has
//! nothing left to do, and one look at the tiles around tells a member all that it can still try.

use super::candidates::Options;
use super::free_moves::Surge;
use super::order::Turns;
use crate::agents::store::Arena;
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, Mood, PackedIntent};
use crate::movement::proposals::{Decision, Plans, Step};
use crate::movement::{Scene, Swaps};
use crate::{AgentId, Rect, Team};

#[derive(Debug, Default)]
pub(crate) struct Workspace {
    pub turns: Turns,
    pub surge: Surge,
    /// The members of the chain, but for the last.
    pub stack: Vec<Frame>,
    /// While a large body clears its way: the tiles to keep clear, and the moves to undo if it fails.
    pub keep_clear: Option<Rect>,
    pub journal: Vec<(Slot, TileIndex)>,
    pub landings: Vec<(Slot, TileIndex)>,
    pub contacts: Vec<(AgentId, AgentId)>,
}

/// A member of a chain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub slot: Slot,
    pub tile_index: TileIndex,
    pub intent: PackedIntent,
    pub options: Options,
}

impl Frame {
    #[inline(always)]
    pub fn new(slot: Slot, tile_index: TileIndex, intent: Intent, options: Options) -> Frame {
        Frame { slot, tile_index, intent: intent.pack(), options }
    }
}

/// A step that a member of a chain tries.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attempt {
    pub step: Step,
    pub target: TileIndex,
}

pub(crate) struct Arbiter<'a> {
    pub scene: Scene<'a>,
    pub plans: Plans<'a>,
    /// Where agents can be pushed from. Without bounds, they can also be pushed through links.
    pub bounds: Option<Rect>,
    pub workspace: &'a mut Workspace,
}

impl Arbiter<'_> {
    /// Gives the turns that the workspace lists, the most urgent first.
    #[inline(always)]
    pub fn take_turns(&mut self, tile_index_of: impl Fn(Slot) -> TileIndex) {
        let (mut turns, plans) = (std::mem::take(&mut self.workspace.turns), self.plans);
        let stopped = if self.scene.is_mixed { Decision::STAYS } else { Decision::OPEN };
        let is_left = move |slot| {
            let decision = plans.decision(slot);
            (decision == Decision::OPEN) | (decision == stopped)
        };
        while let Some(next) = turns.next_few(self.scene.arena, is_left) {
            for slot in next.iter().map(|turn| turn.slot()) {
                if plans.decision(slot) == Decision::OPEN {
                    self.take_turn(slot, tile_index_of(slot), plans.intent(slot));
                } else if plans.decision(slot) == stopped {
                    self.meet_blockers(slot, tile_index_of(slot), plans.intent(slot).unpack());
                }
            }
        }
        self.workspace.turns = turns;
    }

    #[inline(always)]
    fn take_turn(&mut self, slot: Slot, tile_index: TileIndex, intent: PackedIntent) {
        let mut frame = Frame { slot, tile_index, intent, options: Options::advancing(intent) };
        let has_moved = if self.bounds.is_none()
            && let Some(has_moved) = self.reach_far(&mut frame)
        {
            has_moved
        } else if intent.is(Mood::TIGHT)
            && let Some(has_moved) = self.back_off(frame)
        {
            has_moved
        } else {
            self.push(frame, true)
        };
        if !has_moved {
            if self.scene.is_mixed {
                self.meet_blockers(slot, tile_index, intent.unpack());
            }
            // One who is not going anywhere must not shut out those who could.
            if intent.is(Mood::GENTLE | Mood::HOPELESS) && self.plans.decision(slot) == Decision::STAYS {
                self.reopen(slot, tile_index);
            }
        }
    }

    /// Tries a frame's options until one succeeds. With `may_rotate`, the last of a chain can take the first's tile.
    #[inline(always)]
    pub fn push(&mut self, head: Frame, may_rotate: bool) -> bool {
        let start = self.scene.arena.occupancy.enter(head.tile_index.chunk());
        if may_rotate {
            start.vacate(head.tile_index)
        } else {
            start.reserve(head.tile_index, head.slot)
        }
        let is_ordinary = self.scene.swaps == Swaps::Never && !head.intent.is(Mood::GENTLE);
        let mut frame = head;
        let has_moved = loop {
            if is_ordinary && let Some(has_moved) = self.run(&mut frame) {
                break has_moved;
            }
            if let Some(has_moved) = self.try_next(&mut frame, head) {
                break has_moved;
            }
        };
        if has_moved && !may_rotate {
            start.vacate(head.tile_index);
        }
        self.workspace.stack.clear();
        has_moved
    }

    /// Tries one option of a chain's `last` member. If that ends the chain, it says whether the chain has moved.
    #[inline(never)]
    fn try_next(&mut self, last: &mut Frame, head: Frame) -> Option<bool> {
        let Some(attempt) = self.next_attempt(last) else {
            self.put(last.slot, last.tile_index, Decision::STAYS);
            let Some(pusher) = self.workspace.stack.pop() else { return Some(false) };
            *last = pusher;
            return None;
        };
        let (arena, length) = (self.scene.arena, self.workspace.stack.len() + 1);
        let is_kept_clear = |area: Rect| length > 1 && area.contains(arena.grid.tile(attempt.target));
        if arena
            .occupancy
            .chunk(attempt.target.chunk())
            .is_some_and(|occupancy_chunk| occupancy_chunk.is_reserved(attempt.target))
            || (attempt.target == head.tile_index && length == 2 && !self.may_swap(head.intent))
            || attempt.step.is_some_and(|dir| dir.is_diagonal() && crosses(arena, &self.plans, last.tile_index, dir))
            || self.workspace.keep_clear.is_some_and(is_kept_clear)
        {
            return None;
        }
        let Some(other) = arena.occupancy.get(attempt.target) else {
            self.put(last.slot, attempt.target, Decision::moved(attempt.step));
            if self.bounds.is_none() {
                self.note_chain(*last, attempt.target);
            }
            return Some(true);
        };
        let pushed = self.pushed(last, attempt, other, head.intent.unpack())?;
        self.put(last.slot, attempt.target, Decision::moved(attempt.step));
        self.workspace.stack.push(std::mem::replace(last, pushed));
        None
    }

    /// Takes the next option from a frame.
    fn next_attempt(&self, frame: &mut Frame) -> Option<Attempt> {
        let (arena, intent) = (self.scene.arena, frame.intent.unpack());
        let neighbourhood = arena.occupancy.neighbourhood(
            &arena.grid,
            arena.occupancy.enter(frame.tile_index.chunk()),
            frame.tile_index,
            intent.steps,
        );
        let pick = frame.options.pick(neighbourhood, intent.first);
        if intent.is(Mood::MAY_LINK) && (intent.is(Mood::WANTS_LINK) || pick.is_none()) {
            frame.intent = frame.intent.with(Mood::MAY_LINK, false);
            if let Some(landing) = self.link_for(frame) {
                return Some(Attempt { step: None, target: landing });
            }
        }
        let (dir, _) = pick?;
        frame.options.remove(dir);
        Some(Attempt { step: Some(dir), target: arena.grid.step(frame.tile_index, dir) })
    }

    /// Gives an agent a tile for this tick.
    pub fn put(&self, slot: Slot, tile_index: TileIndex, decision: Decision) {
        self.scene.arena.occupancy.enter(tile_index.chunk()).reserve(tile_index, slot);
        self.plans.decide(slot, decision);
    }

    /// Notes the moves of a chain whose `last` member has ended on `target`.
    fn note_chain(&mut self, last: Frame, mut target: TileIndex) {
        let mut member = Some(last);
        while let Some(Frame { slot, tile_index, .. }) = member {
            self.note_move(slot, self.plans.decision(slot).heading().dir(), target);
            (member, target) = (self.workspace.stack.pop(), tile_index);
        }
    }

    pub fn note_move(&mut self, slot: Slot, step: Step, target: TileIndex) {
        self.plans.decide(slot, Decision::moved(step));
        if step.is_none() {
            self.workspace.landings.push((slot, target));
        }
        if self.workspace.keep_clear.is_some() {
            self.workspace.journal.push((slot, target));
        }
    }

    /// Takes back the decision that an agent stays on `tile_index`.
    pub fn reopen(&self, slot: Slot, tile_index: TileIndex) {
        self.plans.reopen(slot);
        if self.scene.arena.occupancy.get(tile_index) == Some(slot) {
            self.scene.arena.occupancy.set(tile_index, Some(slot));
        }
    }

    /// The intent of an undecided agent that makes way for `team`.
    pub fn yielding(&self, slot: Slot, team: Team) -> Option<Intent> {
        let intent = match self.plans.decision(slot) {
            Decision::OPEN | Decision::DROWSY => self.plans.intent(slot).unpack(),
            Decision::ASLEEP => self.scene.roused_intent(slot).inspect(|_| self.plans.rouse(slot))?,
            _ => return None,
        };
        (!self.scene.is_mixed || self.scene.teams.may_push(team, intent.team)).then_some(intent)
    }

    #[inline]
    pub fn is_within_bounds(&self, tile_index: TileIndex) -> bool {
        self.bounds.is_none_or(|bounds| bounds.contains(self.scene.arena.grid.tile(tile_index)))
    }

    #[inline(always)]
    fn may_swap(&self, leader: PackedIntent) -> bool {
        match self.scene.swaps {
            Swaps::Never => false,
            Swaps::InDeadlock => leader.is(Mood::IMPATIENT),
            Swaps::Always => true,
        }
    }
}

/// Whether somebody has taken the other diagonal of the same square.
#[inline]
pub(crate) fn crosses(arena: &Arena, plans: &Plans<'_>, tile_index: TileIndex, dir: Dir) -> bool {
    let [left, right] = dir.parts();
    [(left, dir.turned().opposite()), (right, dir.turned())].into_iter().any(|(side, across)| {
        let side = arena.grid.step(tile_index, side);
        // The head of a chain that may not rotate holds on to the tile that it left.
        let has_come = |other: Slot| arena.clusters[other.cluster()].tile_index[other.lane()] != side;
        arena
            .occupancy
            .get(side)
            .is_some_and(|other| plans.decision(other) == Decision::moved(Some(across)) && has_come(other))
    })
}
