//! Takes a large body round other bodies, which routes know nothing of. This decides results.
//!
//! A small agent is out of the way after one step aside. A large one needs several, and between them its route would
//! draw it back. So it looks a few steps along its route, and searches the tiles nearby for a way round what it sees.

use smallvec::SmallVec;

use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, body_bounds};
use crate::base::slot::Slot;
use crate::movement::arbitrate::reservations::ReservationTable;
use crate::movement::intent::{Intent, IntentFlags};
use crate::rules::MovementRules;

/// What a large body does instead of taking its preferred step.
pub(super) enum Dodge {
    Step(Dir),
    /// The other is about to make room.
    Wait,
}

/// What the large body in `slot` does if something is in its way that is better not pushed.
pub(super) fn dodge(table: &ReservationTable<'_>, slot: Slot, tile_index: TileIndex, intent: Intent) -> Option<Dodge> {
    if intent.is(IntentFlags::GENTLE | IntentFlags::WANTS_LINK) {
        return None;
    }
    DetourSearch { table, slot, tile_index, intent }.dodge()
}

/// One large body's look ahead. It changes nothing.
struct DetourSearch<'a> {
    table: &'a ReservationTable<'a>,
    slot: Slot,
    tile_index: TileIndex,
    intent: Intent,
}

impl DetourSearch<'_> {
    fn dodge(&self) -> Option<Dodge> {
        let (scene, preferred) = (&self.table.scene, self.intent.preferred);
        let (nav, MovementRules { detour_look_steps, detour_reach_tiles, .. }) = (scene.nav(self.slot), *scene.rules);
        // The route ahead, which takes a clear one of equally good steps where it can.
        let onward = |&(at, last): &(TileIndex, Dir)| {
            let best = scene.flow_cell_on(self.slot, at).best() & nav.steps(at);
            let clear: Dirs = best.iter().filter(|&dir| self.is_clear(nav.grid.step(at, dir))).collect();
            let dir = clear.or(best).next_from(last);
            (!best.is_empty()).then(|| (nav.grid.step(at, dir), dir))
        };
        let mut route = std::iter::successors(onward(&(self.tile_index, preferred)), onward).peekable();
        let first = route.peek()?.1;
        let mut in_sight = route.by_ref().take(detour_look_steps).enumerate();
        let Some((gap, other)) = in_sight.find_map(|(gap, (anchor, _))| Some((gap, self.obstacle(anchor)?))) else {
            return (first != preferred).then_some(Dodge::Step(first));
        };
        let beyond: SmallVec<[TileIndex; 16]> = route.take(detour_reach_tiles).map(|(anchor, _)| anchor).collect();
        match self.way_round(first, &beyond) {
            // A detour that led out of sight of the obstacle would be given up halfway.
            Some((dir, steps_astray)) if gap + steps_astray < detour_look_steps => Some(Dodge::Step(dir)),
            _ => self.keep_right(other),
        }
    }

    /// Where two bodies meet head on, and can pass only if both make room, each keeps to its right.
    fn keep_right(&self, other: Slot) -> Option<Dodge> {
        let (scene, intent) = (&self.table.scene, self.intent);
        let its_tile = scene.tile_index(other);
        let its_way = scene.flow_cell_on(other, its_tile).nearer();
        let own = body_bounds(scene.grid.tile(self.tile_index), scene.size(self.slot));
        let its = body_bounds(scene.grid.tile(its_tile), scene.size(other));
        // By straight direction.
        let lies_beyond = [
            its.low().x > own.high().x,
            its.low().y > own.high().y,
            its.high().x < own.low().x,
            its.high().y < own.low().y,
        ];
        let meets = |dir: &Dir| lies_beyond[dir.index()] && its_way.has(dir.opposite());
        let right = (intent.nearer & Dirs::STRAIGHT).iter().find(meets)?.turned();
        if intent.steps.has(right) && self.is_clear(scene.grid.step(self.tile_index, right)) {
            return Some(Dodge::Step(right));
        }
        let can_make_room = scene.nav(other).steps(its_tile).has(right.opposite());
        (can_make_room && !intent.is(IntentFlags::IMPATIENT)).then_some(Dodge::Wait)
    }

    fn is_clear(&self, anchor: TileIndex) -> bool {
        self.obstacle(anchor).is_none()
    }

    /// Somebody whom the body would overlap on `anchor`, and had better walk round: a slower walker, or a foe or large
    /// body that is not getting away by itself.
    fn obstacle(&self, anchor: TileIndex) -> Option<Slot> {
        let (scene, slot, intent) = (&self.table.scene, self.slot, self.intent);
        let (agents, lane) = scene.agent(slot);
        let is_obstacle = |&other: &Slot| {
            let (others, its_lane) = scene.agent(other);
            let walks = scene.flags(other).walks();
            let is_slower = walks && others.pace[its_lane] > agents.pace[lane];
            let gets_away = || {
                let its_way = scene.flow_cell_on(other, others.tile_index[its_lane]).nearer();
                let comes_nearer = its_way.iter().any(|dir| intent.nearer.has(dir.opposite()));
                walks && others.stalled[its_lane] == 0 && !(its_way & intent.nearer).is_empty() && !comes_nearer
            };
            let is_hard_to_push =
                (others.size[its_lane] > 1 && !scene.share_a_goal(slot, other)) || scene.is_foe(other, intent.team);
            other != slot && (is_slower || (is_hard_to_push && !gets_away()))
        };
        let body = scene.grid.body(anchor, agents.size[lane]);
        body.filter_map(|tile_index| self.table.occupancy.get(tile_index)).find(is_obstacle)
    }

    /// Searches breadth first for a shortest walk over clear anchors to one of `ends`. Returns its first step, and how
    /// many of its steps lead away from its end. Of equal walks, it takes the one that keeps to `preferred` longest.
    fn way_round(&self, preferred: Dir, ends: &[TileIndex]) -> Option<(Dir, usize)> {
        if !ends.iter().any(|&end| self.is_clear(end)) {
            return None;
        }
        let (scene, start, ahead) = (&self.table.scene, self.tile_index, preferred.parts()[0]);
        let (nav, dirs) = (scene.nav(self.slot), [ahead, ahead.turned(), ahead.turned().opposite(), ahead.opposite()]);
        // The search keeps to a square around the start. `seen` has a word for each row of it, and a bit for each
        // column.
        let reach = scene.rules.detour_reach_tiles;
        let (side, mut seen) = (2 * reach + 1, [0_u32; u32::BITS as usize]);
        debug_assert!(side <= seen.len(), "the rules' detours reach too far");
        seen[reach] = 1 << reach;
        let mut queue = SmallVec::<[_; 512]>::new();
        queue.push((start, [reach as u8; 2], 0_u16, None));
        let mut next = 0;
        while let Some(&(at, [x, y], steps, first)) = queue.get(next) {
            if let Some(first) = first.filter(|_| ends.contains(&at)) {
                let direct = nav.grid.tile(start).manhattan(nav.grid.tile(at)) as usize;
                return Some((first, (usize::from(steps) - direct) / 2));
            }
            for dir in dirs.into_iter().filter(|&dir| nav.steps(at).has(dir)) {
                let (dx, dy) = dir.offset();
                let [x, y] = [x.wrapping_add_signed(dx as i8), y.wrapping_add_signed(dy as i8)];
                if usize::from(x.max(y)) < side && seen[usize::from(y)] >> x & 1 == 0 {
                    seen[usize::from(y)] |= 1 << x;
                    let to = nav.grid.step(at, dir);
                    queue.extend(self.is_clear(to).then_some((to, [x, y], steps + 1, first.or(Some(dir)))));
                }
            }
            next += 1;
        }
        None
    }
}
