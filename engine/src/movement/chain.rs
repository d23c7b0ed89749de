//! Priority inheritance: an agent pushes whoever is in its way, who pushes the next, until one finds room.
//!
//! A chain changes the board only once it has succeeded. Until then its members stand where they stood, marked as
//! pushing, so no tile needs a claim of its own: it is taken if its occupant is decided.

use std::hint::select_unpredictable;

use super::intent::{Intent, Mood};
use super::options::Options;
use super::plan::{Decision, Plans, Step};
use super::turns::{Turn, Turns};
use super::{Scene, Swaps};
use crate::direction::Dir;
use crate::grid::Spot;
use crate::spatial::Slot;
use crate::{AgentId, Rect, Team};

#[derive(Debug, Default)]
pub(super) struct Workspace {
    turns: Turns,
    pub stack: Vec<Frame>,
    /// While a large body clears its way: the tiles to keep clear, and the moves to undo if it fails.
    pub keep_clear: Option<Rect>,
    pub journal: Vec<(Slot, Spot)>,
    pub landings: Vec<(Slot, Spot)>,
    pub contacts: Vec<(AgentId, AgentId)>,
}

/// A member of a chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub slot: Slot,
    pub spot: Spot,
    pub intent: Intent,
    pub options: Options,
    /// Where a link that is still to be tried comes out.
    pub link: Option<Spot>,
    /// The step being tried, and where it ends.
    pub step: Step,
    pub target: Spot,
}

impl Frame {
    #[inline(always)]
    pub fn new(slot: Slot, spot: Spot, intent: Intent, options: Options) -> Frame {
        Frame { slot, spot, intent, options, link: None, step: None, target: spot }
    }
}

pub(super) struct Arbiter<'a> {
    pub scene: Scene<'a>,
    pub plans: Plans<'a>,
    /// Where agents can be pushed from. Without bounds, they can also be pushed through links.
    pub bounds: Option<Rect>,
    pub workspace: &'a mut Workspace,
}

impl Arbiter<'_> {
    /// Gives a turn to each of these lanes of these clusters, the most urgent first.
    #[inline(always)]
    pub fn settle(&mut self, movers: &[(usize, u64)]) {
        let mut turns = std::mem::take(&mut self.workspace.turns);
        turns.gather(&self.scene, self.plans, movers);
        for turn in turns.in_order() {
            if self.plans.decision(turn.slot) == Decision::OPEN {
                self.take_turn(turn);
            } else if self.scene.has_foes && self.plans.decision(turn.slot) == Decision::STAYS {
                self.meet_foes(turn.slot, turn.spot, Intent::unpack(turn.intent));
            }
        }
        self.workspace.turns = turns;
    }

    #[inline(always)]
    fn take_turn(&mut self, turn: &Turn) {
        let (slot, spot, intent, board) = (turn.slot, turn.spot, Intent::unpack(turn.intent), &self.scene.arena.board);
        let (step, target) = (Some(intent.first), self.scene.arena.grid.step(spot, intent.first));
        let is_plain = !intent.is(Mood::TIGHT | Mood::LARGE | Mood::WANTS_LINK);
        if is_plain && board.get(target).is_none() && !(intent.first.is_diagonal() && self.crosses(spot, intent.first))
        {
            board.set(spot, None);
            board.set(target, Some(slot));
            self.plans.decide(slot, Decision::moved(step));
        } else {
            self.contend(turn);
        }
    }

    #[inline(always)]
    fn contend(&mut self, &Turn { slot, spot, intent }: &Turn) {
        let intent = Intent::unpack(intent);
        let mut frame = Frame::new(slot, spot, intent, Options::new([intent.best, intent.nearer]));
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
            if self.scene.has_foes {
                self.meet_foes(slot, spot, intent);
            }
            // One who is not going anywhere must not shut out those who could.
            if intent.is(Mood::GENTLE | Mood::HOPELESS) && self.plans.decision(slot) == Decision::STAYS {
                self.plans.reopen(slot);
            }
        }
    }

    /// Tries a frame's options until one succeeds. With `may_rotate`, the last of a chain can take the first's tile.
    #[inline(always)]
    pub fn push(&mut self, mut frame: Frame, may_rotate: bool) -> bool {
        let (board, first) = (&self.scene.arena.board, frame);
        loop {
            if !self.next_option(&mut frame) {
                self.plans.decide(frame.slot, Decision::STAYS);
                let Some(pusher) = self.workspace.stack.pop() else { return false };
                frame = pusher;
                continue;
            }
            let Some(other) = board.get(frame.target) else { break };
            if other == first.slot {
                if may_rotate && (self.workspace.stack.len() > 1 || self.may_swap(first.intent)) {
                    break;
                }
            } else if let Some(pushed) = self.pushed(&frame, other, first.intent) {
                self.plans.decide(frame.slot, Decision::pushing(frame.step));
                self.workspace.stack.push(std::mem::replace(&mut frame, pushed));
            }
        }
        board.set(first.spot, None);
        self.enter(&frame);
        while let Some(frame) = self.workspace.stack.pop() {
            self.enter(&frame);
        }
        true
    }

    /// Puts a frame's agent on its target.
    #[inline(always)]
    pub fn enter(&mut self, frame: &Frame) {
        self.scene.arena.board.set(frame.target, Some(frame.slot));
        self.note_move(frame.slot, frame.step, frame.target);
    }

    #[inline(always)]
    pub fn note_move(&mut self, slot: Slot, step: Step, target: Spot) {
        self.plans.decide(slot, Decision::moved(step));
        if step.is_none() {
            self.workspace.landings.push((slot, target));
        }
        if self.workspace.keep_clear.is_some() {
            self.workspace.journal.push((slot, target));
        }
    }

    /// Aims a frame at its next option. Of equally good tiles, a vacant one goes first.
    #[inline(always)]
    fn next_option(&self, frame: &mut Frame) -> bool {
        let (grid, Frame { spot, intent, .. }) = (&self.scene.arena.grid, *frame);
        loop {
            (frame.step, frame.target) =
                match frame.link.take_if(|_| intent.is(Mood::WANTS_LINK) || frame.options.is_empty()) {
                    Some(landing) => (None, landing),
                    None => match self.pick(frame) {
                        Some(dir) if dir.is_diagonal() && self.crosses(spot, dir) => continue,
                        Some(dir) => (Some(dir), grid.step(spot, dir)),
                        None => return false,
                    },
                };
            match self.workspace.keep_clear {
                Some(area) if !self.workspace.stack.is_empty() && area.contains(grid.tile(frame.target)) => {}
                _ => return true,
            }
        }
    }

    /// Takes a step from a frame's best options.
    #[inline(always)]
    fn pick(&self, frame: &mut Frame) -> Option<Dir> {
        let (arena, tier) = (self.scene.arena, frame.options.best()?);
        let vacant = if tier.has_several() { arena.board.vacant_beside(&arena.grid, frame.spot, tier) } else { tier };
        let dir = select_unpredictable(vacant.is_empty(), tier, vacant).next_from(frame.intent.first);
        frame.options.remove(dir);
        Some(dir)
    }

    /// Whether somebody has taken, or is about to take, the other diagonal of the same square.
    #[inline]
    fn crosses(&self, spot: Spot, dir: Dir) -> bool {
        let ([left, right], arena) = (dir.parts(), self.scene.arena);
        [(left, dir.turned()), (right, dir.turned().opposite())].into_iter().any(|(side, across)| {
            let decision = arena.board.get(arena.grid.step(spot, side)).map(|other| self.plans.decision(other));
            decision.is_some_and(|it| {
                it == Decision::pushing(Some(across)) || it == Decision::moved(Some(across.opposite()))
            })
        })
    }

    /// The intent of an undecided agent that makes way for `team`.
    #[inline(always)]
    pub fn yielding(&self, slot: Slot, team: Team) -> Option<Intent> {
        let intent = match self.plans.decision(slot) {
            Decision::OPEN => self.plans.intent(slot),
            Decision::ASLEEP => self.scene.roused_intent(slot).inspect(|_| self.plans.rouse(slot))?,
            _ => return None,
        };
        (!self.scene.has_foes || self.scene.teams.may_push(team, intent.team)).then_some(intent)
    }

    #[inline]
    pub fn is_within_bounds(&self, spot: Spot) -> bool {
        let tile = self.scene.arena.grid.tile(spot);
        let is_between = |at: i32, low: i32, high: i32| (at - low).cast_unsigned() <= (high - low).cast_unsigned();
        self.bounds
            .is_none_or(|it| is_between(tile.x, it.low().x, it.high().x) & is_between(tile.y, it.low().y, it.high().y))
    }

    fn may_swap(&self, leader: Intent) -> bool {
        match self.scene.swaps {
            Swaps::Never => false,
            Swaps::InDeadlock => leader.is(Mood::IMPATIENT),
            Swaps::Always => true,
        }
    }
}
