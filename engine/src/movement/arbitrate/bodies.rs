//! Moves that reach beyond a block's margin: through links, and of bodies larger than a tile.
//!
//! A large body may have several agents in its way, and one step aside may not take an agent out of it. So it has them
//! step towards the nearer edge and waits until all are clear. If one cannot move, the others' steps are undone.

use super::candidates::Options;
use super::detour::Dodge;
use super::pibt::{Arbiter, Frame};
use crate::agents::store::AgentColumns;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, body_bounds};
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, Mood};
use crate::movement::proposals::{Decision, Step};
use crate::{Rect, Team};

/// A large body pushes at most this many others in a row.
const MAX_DEPTH: u32 = 16;

/// How long a body that was pushed off its goal waits for the pusher to get past.
const COURTESY_TICKS: u16 = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Moved,
    /// Those in the way have begun to leave it.
    Waits,
    Failed,
}

impl Arbiter<'_> {
    /// Takes the turn of a large body or a flyer, and says whether it moved. For any other, prepares its frame.
    #[inline(never)]
    pub(crate) fn reach_far(&mut self, frame: &mut Frame) -> Option<bool> {
        let (Frame { slot, tile_index, .. }, intent) = (*frame, frame.intent.unpack());
        let grid = &self.scene.arena.grid;
        let link = intent.is(Mood::WANTS_LINK).then(|| self.link_for(frame)).flatten();
        frame.intent = frame.intent.with(Mood::MAY_LINK, link.is_some());
        if let Some(landing) = link.filter(|_| self.scene.flags(slot).flies()) {
            self.note_move(slot, None, landing);
            return Some(true);
        } else if intent.is(Mood::LARGE) {
            if self.lets_pass(slot, link.unwrap_or(grid.step(tile_index, intent.first))) {
                return Some(false);
            }
            let detour = match self.dodge(slot, tile_index, intent) {
                Some(Dodge::Wait) => return Some(false),
                Some(Dodge::Step(dir)) => Dirs::only(dir),
                None => Dirs::NONE,
            };
            let tiers = [
                detour,
                intent.best & Dirs::only(intent.first),
                intent.best.without(intent.first),
                intent.nearer & !intent.best,
            ];
            let steps = tiers.into_iter().flat_map(Dirs::iter).map(|dir| (Some(dir), grid.step(tile_index, dir)));
            let attempts = link.map(|landing| (None, landing)).into_iter().chain(steps);
            let progress = attempts
                .map(|(step, target)| self.move_body(slot, intent, step, target, 0))
                .find(|&it| it != Progress::Failed);
            // One that is wedged in lets the less urgent push it.
            if progress.is_none() && intent.is(Mood::IMPATIENT) {
                self.plans.reopen(slot);
            }
            return Some(progress == Some(Progress::Moved));
        }
        if let Some(blocker) = self.scene.large_blocker(slot, intent).filter(|_| !intent.is(Mood::GENTLE)) {
            let (ahead, has_choice) = (grid.tile(grid.step(tile_index, intent.first)), intent.nearer.has_several());
            let has_right_of_way = !self.scene.flags(blocker).walks() || self.returns_after(blocker, slot);
            if (has_right_of_way && !has_choice) || intent.is(Mood::IMPATIENT) {
                self.plans.decide(slot, Decision::STAYS);
                self.clear(Rect::new(ahead, ahead), |arbiter, area| {
                    arbiter.make_way(blocker, intent.team, Some(intent.first), area, 0)
                });
            }
        }
        None
    }

    /// Whether a body that was pushed off its goal waits with its step to `target`, since that would undo the push.
    fn lets_pass(&self, slot: Slot, target: TileIndex) -> bool {
        let (arena, (agents, lane)) = (self.scene.arena, self.scene.agent(slot));
        let around = body_bounds(arena.grid.tile(target), agents.size[lane]).widened(1).tiles();
        let mut others = around.filter_map(|tile| arena.occupancy.get(arena.grid.index_of(tile)?));
        self.scene.flags(slot).has_settled_before()
            && agents.stalled[lane] < COURTESY_TICKS
            && others.any(|other| self.scene.flags(other).walks() && self.returns_after(slot, other))
    }

    /// Whether an agent is on its way back to its goal, and set out later than `other`.
    fn returns_after(&self, slot: Slot, other: Slot) -> bool {
        let age = |(agents, lane): (&AgentColumns, usize)| (self.scene.tick as u32).wrapping_sub(agents.since[lane]);
        self.scene.flags(slot).has_settled_before() && age(self.scene.agent(slot)) < age(self.scene.agent(other))
    }

    fn move_body(&mut self, slot: Slot, intent: Intent, step: Step, target: TileIndex, depth: u32) -> Progress {
        let (agents, lane) = self.scene.agent(slot);
        let (tile_index, size, grid, occupancy) =
            (agents.tile_index[lane], agents.size[lane], &self.scene.arena.grid, &self.scene.arena.occupancy);
        let others_on = |anchor: TileIndex| {
            grid.body(anchor, size)
                .filter_map(|tile_index| occupancy.get(tile_index))
                .filter(move |&other| other != slot)
        };
        self.plans.decide(slot, Decision::STAYS);
        let diagonal = step.filter(|dir| dir.is_diagonal());
        let mut swept = diagonal.into_iter().flat_map(Dir::parts).map(|side| grid.step(tile_index, side));
        if swept.any(|anchor| others_on(anchor).next().is_some()) {
            return Progress::Failed;
        }
        if others_on(target).next().is_some() {
            let mut blockers: smallvec::SmallVec<[Slot; 4]> = others_on(target).collect();
            blockers.sort_unstable_by_key(|&other| self.scene.arena.id(other));
            blockers.dedup();
            let may_push = diagonal.is_none() && depth < MAX_DEPTH && !intent.is(Mood::GENTLE);
            let all_give_way = |arbiter: &mut Self, area: Rect| {
                // An earlier one may have pushed a later one already.
                let has_moved =
                    |arbiter: &Self, other: Slot| arbiter.workspace.journal.iter().any(|&(moved, _)| moved == other);
                blockers
                    .iter()
                    .all(|&other| has_moved(arbiter, other) || arbiter.make_way(other, intent.team, step, area, depth))
            };
            if !may_push || !self.clear(body_bounds(grid.tile(target), size), all_give_way) {
                return Progress::Failed;
            } else if others_on(target).next().is_some() {
                return Progress::Waits;
            }
        }
        grid.body(tile_index, size).for_each(|tile_index| occupancy.set(tile_index, None));
        grid.body(target, size).for_each(|tile_index| self.put(slot, tile_index, Decision::moved(step)));
        self.note_move(slot, step, target);
        Progress::Moved
    }

    /// Runs `attempt` while chains keep out of `area`, and undoes its moves if it fails.
    fn clear(&mut self, area: Rect, attempt: impl FnOnce(&mut Self, Rect) -> bool) -> bool {
        let (outer, kept, landed) =
            (self.workspace.keep_clear.replace(area), self.workspace.journal.len(), self.workspace.landings.len());
        let has_succeeded = attempt(self, area);
        if !has_succeeded {
            let (scene, grid, occupancy) = (self.scene, &self.scene.arena.grid, &self.scene.arena.occupancy);
            for &(slot, target) in &self.workspace.journal[kept..] {
                grid.body(target, scene.size(slot)).for_each(|tile_index| occupancy.set(tile_index, None));
            }
            for (slot, _) in self.workspace.journal.drain(kept..) {
                grid.body(scene.arena.get(slot).tile_index, scene.size(slot))
                    .for_each(|tile_index| occupancy.set(tile_index, Some(slot)));
                self.plans.reopen(slot);
            }
            self.workspace.landings.truncate(landed);
        }
        self.workspace.keep_clear = outer;
        if outer.is_none() {
            self.workspace.journal.clear();
        }
        has_succeeded
    }

    /// Has an agent take a step towards leaving `area`, which somebody enters by `step`.
    fn make_way(&mut self, slot: Slot, team: Team, step: Step, area: Rect, depth: u32) -> bool {
        let Some(intent) = self.yielding(slot, team) else { return false };
        let (agents, lane) = self.scene.agent(slot);
        let (tile_index, nav) = (agents.tile_index[lane], self.scene.nav(slot));
        let overlaps = |anchor: &TileIndex| area.overlaps(body_bounds(nav.grid.tile(*anchor), agents.size[lane]));
        let is_clogged = |anchor: TileIndex| {
            let mut others =
                nav.grid.body(anchor, agents.size[lane]).filter_map(|it| self.scene.arena.occupancy.get(it));
            others.any(|other| other != slot && (self.scene.size(other) > 1 || self.scene.is_foe(other, intent.team)))
        };
        // The steps in one direction that take it clear, unless a wall comes first, and whether a body lies across them.
        // A way that turned out clogged only halfway would be given up for the opposite one, again and again.
        let way_out = |dir: Dir| {
            let walk =
                std::iter::successors(Some(tile_index), |&at| nav.steps(at).has(dir).then(|| nav.grid.step(at, dir)));
            let steps = walk.clone().position(|at| !overlaps(&at))?;
            Some((steps, walk.take(steps + 1).any(is_clogged)))
        };
        let is_ahead = |dir: Dir| step.is_some_and(|step| step.parts().contains(&dir));
        let is_back = |dir: Dir| is_ahead(dir.opposite());
        let rank = |dir: Dir| {
            let (steps, is_clogged) = way_out(dir)?;
            Some(((is_clogged, is_ahead(dir) && !intent.best.has(dir), steps, !intent.nearer.has(dir)), dir))
        };
        let mut ways_out: smallvec::SmallVec<[_; 4]> =
            Dirs::STRAIGHT.iter().filter(|&dir| !is_back(dir)).filter_map(rank).collect();
        ways_out.sort_unstable();
        ways_out.into_iter().any(|(_, dir)| match intent.is(Mood::LARGE) {
            true => {
                self.move_body(
                    slot,
                    Intent { mood: Mood::LARGE, ..intent },
                    Some(dir),
                    nav.grid.step(tile_index, dir),
                    depth + 1,
                ) != Progress::Failed
            }
            false => self.push(
                Frame::new(
                    slot,
                    tile_index,
                    Intent { mood: Mood::IMPATIENT, ..intent },
                    Options::new([Dirs::only(dir)]),
                ),
                false,
            ),
        })
    }
}
