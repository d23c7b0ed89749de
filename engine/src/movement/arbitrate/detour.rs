//! Takes a large body round other bodies, which routes know nothing of.
//!
//! A small agent is out of the way after one step aside. A large one needs several, and between them its route would
//! draw it back. So it looks a few steps along its route, and searches the tiles nearby for a way round what it sees.

use smallvec::SmallVec;

use super::pibt::Arbiter;
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, body_bounds};
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, Mood};

/// A body that has stepped aside by its whole width still sees what it is avoiding.
const LOOK_STEPS: usize = 6;

/// How far from a body a detour can lead, in tiles and in steps of its route.
const REACH: usize = 13;

/// The side of the square that is searched. A row of it fits 32 bits.
const SIDE: usize = 2 * REACH + 1;

pub(crate) enum Dodge {
    Step(Dir),
    /// The other is about to make room.
    Wait,
}

impl Arbiter<'_> {
    /// What a large body does instead of following its route, if something is in the way that is better not pushed.
    pub(crate) fn dodge(&self, slot: Slot, tile_index: TileIndex, intent: Intent) -> Option<Dodge> {
        if intent.is(Mood::GENTLE | Mood::WANTS_LINK) {
            return None;
        }
        let (nav, heading) = (self.scene.nav(slot), intent.first);
        let obstacle = |anchor: TileIndex| self.obstacle(slot, intent, anchor);
        let onward = |&(at, last): &(TileIndex, Dir)| {
            let best = self.scene.flow_cell_on(slot, at).best() & nav.steps(at);
            let clear: Dirs = best.iter().filter(|&dir| obstacle(nav.grid.step(at, dir)).is_none()).collect();
            let dir = clear.or(best).next_from(last);
            (!best.is_empty()).then(|| (nav.grid.step(at, dir), dir))
        };
        let mut route = std::iter::successors(onward(&(tile_index, heading)), onward).peekable();
        let first = route.peek()?.1;
        let mut sight = route.by_ref().take(LOOK_STEPS).enumerate();
        let Some((gap, other)) = sight.find_map(|(gap, (anchor, _))| Some((gap, obstacle(anchor)?))) else {
            return (first != heading).then_some(Dodge::Step(first));
        };
        let beyond: SmallVec<[TileIndex; 16]> = route.take(REACH).map(|(anchor, _)| anchor).collect();
        let detour = self.way_round(slot, tile_index, first, &beyond, |anchor| obstacle(anchor).is_none());
        // A detour that led out of sight of the obstacle would be given up halfway.
        if let Some((dir, _)) = detour.filter(|&(_, steps_astray)| gap + steps_astray < LOOK_STEPS) {
            return Some(Dodge::Step(dir));
        }

        // Where two can pass only if both make room, each keeps to its right.
        let (others, lane) = self.scene.agent(other);
        let theirs = self.scene.flow_cell_on(other, others.tile_index[lane]).nearer();
        let [own, its] = [(slot, tile_index), (other, others.tile_index[lane])]
            .map(|(slot, tile_index)| body_bounds(nav.grid.tile(tile_index), self.scene.size(slot)));
        // By straight direction.
        let lies_beyond = [
            its.low().x > own.high().x,
            its.low().y > own.high().y,
            its.high().x < own.low().x,
            its.high().y < own.low().y,
        ];
        let meets = |dir: &Dir| lies_beyond[dir.index()] && theirs.has(dir.opposite());
        let ahead = (intent.nearer & Dirs::STRAIGHT).iter().find(meets)?;
        let right = ahead.turned();
        if intent.steps.has(right) && obstacle(nav.grid.step(tile_index, right)).is_none() {
            return Some(Dodge::Step(right));
        }
        let can_make_room = self.scene.nav(other).steps(others.tile_index[lane]).has(right.opposite());
        (can_make_room && !intent.is(Mood::IMPATIENT)).then_some(Dodge::Wait)
    }

    /// Whoever a body on `anchor` would overlap that is large, hostile or slow, and is not getting away by itself.
    fn obstacle(&self, slot: Slot, intent: Intent, anchor: TileIndex) -> Option<Slot> {
        let (scene, (agents, lane)) = (self.scene, self.scene.agent(slot));
        let is_obstacle = |&other: &Slot| {
            let (others, its) = scene.agent(other);
            let walks = scene.flags(other).walks();
            let is_slower = walks && others.pace[its] > agents.pace[lane];
            let gets_away = || {
                let theirs = scene.flow_cell_on(other, others.tile_index[its]).nearer();
                let comes_nearer = theirs.iter().any(|dir| intent.nearer.has(dir.opposite()));
                walks && others.stalled[its] == 0 && !(theirs & intent.nearer).is_empty() && !comes_nearer
            };
            let is_hard =
                (others.size[its] > 1 && !scene.share_a_goal(slot, other)) || scene.is_foe(other, intent.team);
            other != slot && (is_slower || (is_hard && !gets_away()))
        };
        let body = scene.arena.grid.body(anchor, agents.size[lane]);
        body.filter_map(|tile_index| scene.arena.occupancy.get(tile_index)).find(is_obstacle)
    }

    /// The first step of a shortest walk to one of `ends` over anchors that are clear, and how many of its steps lead
    /// away from its end. Of equal walks, it takes the one that keeps to `preferred` longest.
    fn way_round(
        &self,
        slot: Slot,
        start: TileIndex,
        preferred: Dir,
        ends: &[TileIndex],
        is_clear: impl Fn(TileIndex) -> bool,
    ) -> Option<(Dir, usize)> {
        if !ends.iter().copied().any(&is_clear) {
            return None;
        }
        let (nav, ahead) = (self.scene.nav(slot), preferred.parts()[0]);
        let dirs = [ahead, ahead.turned(), ahead.turned().opposite(), ahead.opposite()];
        let mut queue = SmallVec::<[_; 512]>::new();
        queue.push((start, [REACH as u8; 2], 0_u16, None));
        let mut seen = [0_u32; SIDE];
        seen[REACH] = 1 << REACH;
        let mut next = 0;
        while let Some(&(at, [x, y], steps, first)) = queue.get(next) {
            if let Some(first) = first.filter(|_| ends.contains(&at)) {
                let direct = nav.grid.tile(start).manhattan(nav.grid.tile(at)) as usize;
                return Some((first, (usize::from(steps) - direct) / 2));
            }
            for dir in dirs.into_iter().filter(|&dir| nav.steps(at).has(dir)) {
                let (dx, dy) = dir.offset();
                let [x, y] = [x.wrapping_add_signed(dx as i8), y.wrapping_add_signed(dy as i8)];
                if usize::from(x.max(y)) < SIDE && seen[usize::from(y)] >> x & 1 == 0 {
                    seen[usize::from(y)] |= 1 << x;
                    let to = nav.grid.step(at, dir);
                    queue.extend(is_clear(to).then_some((to, [x, y], steps + 1, first.or(Some(dir)))));
                }
            }
            next += 1;
        }
        None
    }
}
