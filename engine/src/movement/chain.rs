//! Priority inheritance: an agent pushes whoever is in its way, who pushes the next, until one finds room.
//!
//! A chain changes the board only once it has succeeded. Until then its members stand where they stood, marked as
//! pushing, so no tile needs a claim of its own: it is taken if its occupant is decided.

use super::intent::{Intent, Mood};
use super::plan::{Decision, Plans, Step};
use super::turns::{Turn, Turns};
use super::{Scene, Swaps};
use crate::direction::{Dir, Dirs};
use crate::grid::Spot;
use crate::routing::Hint;
use crate::spatial::{Columns, Slot, Traits};
use crate::{AgentId, Rect, Team};

#[derive(Debug, Default)]
pub(super) struct Workspace {
    turns: Turns,
    stack: Vec<Frame>,
    /// While a large body clears its way: the tiles to keep clear, and the moves to undo if it fails.
    pub keep_clear: Option<Rect>,
    pub journal: Vec<(Slot, Spot)>,
    pub landings: Vec<(Slot, Spot)>,
    pub contacts: Vec<(AgentId, AgentId)>,
}

/// Sets of steps, to be tried from the lowest byte up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Options(u64);

impl Options {
    /// A step counts in the first tier that has it.
    #[inline(always)]
    pub fn new<const TIERS: usize>(tiers: [Dirs; TIERS]) -> Options {
        Options(tiers.into_iter().rev().fold(0, |options, tier| options << 8 | u64::from(tier.0)))
    }

    /// Takes the step that `pick` chooses from the best tier left.
    #[inline(always)]
    fn take(&mut self, pick: impl FnOnce(Dirs) -> Dir) -> Option<Dir> {
        if self.0 == 0 {
            return None;
        }
        self.0 >>= self.0.trailing_zeros() & !7;
        let dir = pick(Dirs(self.0 as u8));
        self.0 &= !(u64::from_le_bytes([1; 8]) << dir.index());
        Some(dir)
    }
}

/// The direction that undoes `step`, if one does.
#[inline(always)]
fn back(step: Step) -> Dirs {
    step.map_or(Dirs::NONE, |dir| Dirs::only(dir.opposite()))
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
    pub fn settle(&mut self, movers: &[(usize, u64)]) {
        let mut turns = std::mem::take(&mut self.workspace.turns);
        turns.gather(&self.scene, self.plans, movers);
        for turn in turns.in_order() {
            if self.plans.decision(turn.slot) == Decision::OPEN {
                self.take_turn(turn);
            } else if self.scene.has_foes && self.plans.decision(turn.slot) == Decision::STAYS {
                self.meet_foes(Frame::new(turn.slot, turn.spot, Intent::unpack(turn.intent), Options::new([])));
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

    #[inline(never)]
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
                self.meet_foes(frame);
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
        let (grid, board) = (&self.scene.arena.grid, &self.scene.arena.board);
        let Frame { spot, intent, .. } = *frame;
        let pick = |tier: Dirs| {
            if !tier.has_several() {
                return tier.next_from(intent.first);
            }
            board.vacant_beside(grid, spot, tier).or(tier).next_from(intent.first)
        };
        loop {
            (frame.step, frame.target) =
                match frame.link.take_if(|_| intent.is(Mood::WANTS_LINK) || frame.options.0 == 0) {
                    Some(landing) => (None, landing),
                    None => match frame.options.take(pick) {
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

    /// The frame of the agent on `pusher`'s target, if it can be pushed. `leader` heads the chain.
    #[inline(always)]
    fn pushed(&self, pusher: &Frame, slot: Slot, leader: Intent) -> Option<Frame> {
        let (spot, intent) = (pusher.target, self.yielding(slot, pusher.intent.team)?);
        if !self.is_within_bounds(spot) {
            None
        } else if intent.is(!(Mood::IMPATIENT | Mood::HOPELESS)) || leader.is(Mood::GENTLE) {
            self.pushed_with_care(*pusher, Frame::new(slot, spot, intent, Options::new([])), leader)
        } else {
            Some(Frame::new(slot, spot, intent, self.giving_way(intent, pusher.step, pusher.intent.nearer)))
        }
    }

    /// The options of one who is pushed by `step`: its own way, or else out of the pusher's, which leads `onward`.
    #[inline(always)]
    fn giving_way(&self, Intent { best, nearer, spare, steps, .. }: Intent, step: Step, onward: Dirs) -> Options {
        let forth = if self.scene.swaps == Swaps::Always { steps } else { steps & !back(step) };
        let aside = forth & !onward;
        Options::new([best & aside, best & forth, nearer & forth, spare & aside, aside, spare & forth, forth, steps])
    }

    /// Finds the options of a pushed agent that rests, attacks, or is in a camp, a corridor or near a link.
    #[inline(never)]
    fn pushed_with_care(
        &self,
        pusher: Frame,
        Frame { slot, spot, intent, .. }: Frame,
        leader: Intent,
    ) -> Option<Frame> {
        if intent.is(Mood::LARGE) {
            return None;
        }
        let (pusher, back) = (&pusher, back(pusher.step));
        let is_in_queue = !intent.is(Mood::RESTS | Mood::ENDS | Mood::LOST) && (intent.best & back).is_empty();
        if leader.is(Mood::GENTLE) && (leader.is(Mood::BREACHES) || !intent.is(Mood::GENTLE) || !is_in_queue) {
            return None;
        }
        // One that settles in this tick would otherwise vie for its tile for ever. A stranger in a camp must get out.
        let is_mate = |frame: &Frame| self.scene.share_a_goal(slot, frame.slot);
        if intent.is(Mood::ENDS) && !is_mate(pusher) {
            return None;
        }
        let is_in_camp = intent.is(Mood::ENDS) || (intent.is(Mood::RESTS) && self.scene.has(slot, Traits::SETTLED));
        if is_in_camp && is_mate(pusher) && self.workspace.stack.iter().all(is_mate) {
            return Some(Frame::new(slot, spot, intent, self.closing_up(slot, spot, intent)));
        }
        let onward = if intent.is(Mood::TIGHT | Mood::RESTS) {
            self.scene.hint_on(pusher.slot, spot).best()
        } else {
            pusher.intent.nearer
        };
        let Intent { best, nearer, spare, steps, .. } = intent;
        let aside = if self.scene.swaps == Swaps::Always { !onward } else { !onward & !back };
        let options = if intent.is(Mood::BREACHES) {
            Options::new([best, spare & aside])
        } else if leader.is(Mood::GENTLE) {
            Options::new([best, nearer])
        } else if intent.is(Mood::TIGHT) && self.is_leading_astray(slot, spot, intent, pusher) {
            Options::new([steps & !nearer & aside, steps & !nearer, steps])
        } else {
            self.giving_way(intent, pusher.step, onward)
        };
        let mut frame = Frame::new(slot, spot, intent, options);
        if intent.is(Mood::NEAR_LINK) && self.bounds.is_none() {
            frame.link = self.link_for(&frame);
        }
        Some(frame)
    }

    /// The steps by which one who has settled makes room for its own crowd: deeper into the camp, or else towards a vacancy.
    #[inline(never)]
    fn closing_up(&self, slot: Slot, spot: Spot, intent: Intent) -> Options {
        let (scene, (agents, lane)) = (self.scene, self.scene.agent(slot));
        let route = &scene.routing.goals[agents.route[lane].expect("it shares a walker's goal")];
        let hint = |spot: Spot| route.toward_vacancy(spot, scene.arena.grid.tile(spot));
        let is_in_camp = |&dir: &Dir| {
            let next = scene.arena.grid.step(spot, dir);
            hint(next) == Hint::END
                || scene.arena.board.get(next).is_some_and(|other| scene.has(other, Traits::SETTLED))
        };
        let inward: Dirs = (hint(spot).nearer() & intent.steps).iter().filter(is_in_camp).collect();
        // The way to a vacancy can lead over tiles that are none.
        Options::new([inward & hint(spot).best(), inward, hint(spot).best() & intent.steps])
    }

    /// Where the link that an agent wants comes out, or else one by which it could come back.
    pub fn link_for(&self, frame: &Frame) -> Option<Spot> {
        if frame.intent.is(Mood::WANTS_LINK) {
            return self.scene.wanted_link(frame.slot);
        }
        let nav = self.scene.nav(frame.slot);
        let is_safe = |to: &Spot| to.is_in(&nav.chunk(to.chunk()).stands) && nav.links.cost(*to, frame.spot).is_some();
        nav.links.leaving(frame.spot).map(|link| link.to).find(is_safe)
    }

    fn may_swap(&self, leader: Intent) -> bool {
        match self.scene.swaps {
            Swaps::Never => false,
            Swaps::InDeadlock => leader.is(Mood::IMPATIENT),
            Swaps::Always => true,
        }
    }

    /// Reports the foe that has stopped an agent, and steps round a foe or a slower agent that walks: routes know only
    /// those that stand.
    fn meet_foes(&mut self, frame: Frame) {
        let Frame { slot, spot, intent, .. } = frame;
        let (scene, grid, board) = (self.scene, &self.scene.arena.grid, &self.scene.arena.board);
        let link = intent.is(Mood::WANTS_LINK).then(|| scene.wanted_link(slot)).flatten();
        let ahead = link.into_iter().chain(intent.nearer.iter().map(|dir| grid.step(spot, dir)));
        let occupants = ahead.flat_map(|ahead| grid.body(ahead, scene.size(slot))).filter_map(|spot| board.get(spot));
        let foe = occupants.clone().find(|&other| other != slot && scene.is_foe(other, intent.team));
        self.workspace.contacts.extend(foe.map(|foe| (scene.arena.id(slot), scene.arena.id(foe))));
        let pace = |(agents, lane): (&Columns, usize)| agents.pace[lane];
        let is_slower = |&other: &Slot| pace(scene.agent(other)) > pace(scene.agent(slot));
        let Some(foe) = foe.or_else(|| occupants.clone().find(is_slower)) else { return };
        let is_standing = !self.plans.decision(foe).has_moved();
        if is_standing && scene.has(foe, Traits::WALKS) && !intent.is(Mood::LARGE | Mood::GENTLE | Mood::WANTS_LINK) {
            let leads_round = |&side: &Dir| {
                let beside = grid.step(spot, side);
                let is_clear =
                    |onward: Dir| onward != side.opposite() && board.get(grid.step(beside, onward)).is_none();
                board.get(beside).is_none()
                    && (scene.hint_on(slot, beside).best() & scene.nav(slot).steps(beside)).iter().any(is_clear)
                    || board.get(beside).is_none()
                        && scene.nav(slot).steps(beside).has(intent.first)
                        && is_clear(intent.first)
            };
            let sides = (intent.steps & Dirs::across(intent.first)).iter().filter(leads_round).collect();
            self.push(Frame::new(slot, spot, intent, Options::new([sides])), false);
        }
    }
}
