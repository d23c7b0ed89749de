//! Takes an agent round a large body, which routes know nothing of, and a large body round foes. This decides results.
//!
//! One step aside does not clear such an obstacle. So the agent looks along it to either side, and steps towards the
//! nearer gap. In the next tick that gap is nearer still, so nothing need be remembered.

use super::reservations::ReservationTable;
use crate::Rect;
use crate::agents::store::{Steer, Steerer};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::{TileIndex, body_bounds};
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};

/// The step towards the nearest place from which a stopped agent could go on, if an obstacle is what stops it.
pub(super) fn way_past(table: &ReservationTable<'_>, slot: Slot, intent: Intent) -> Option<Dir> {
    let scene = &table.scene;
    let rules = scene.rest.filter(|_| !intent.is(IntentFlags::GENTLE | IntentFlags::WANTS_LINK))?;
    let ((agents, lane), nav) = (scene.agent(slot), scene.nav(slot));
    let (start, size) = (agents.tile_index[lane], agents.size[lane]);
    let is_obstacle = |other: Slot| scene.size(other) > 1 || (size > 1 && scene.is_foe(other, intent.team));
    let is_open = |anchor: TileIndex, dir: Dir| {
        nav.steps(anchor).has(dir) && !table.in_the_way(slot, anchor, size, dir).any(is_obstacle)
    };
    // It would go round and round one who stands on its goal.
    let covers_goal = |other: Slot| {
        let its_body = body_bounds(scene.grid.tile(scene.tile_index(other)), scene.size(other));
        let anchors = Rect::new(its_body.low().offset(1 - i32::from(size), 1 - i32::from(size)), its_body.high());
        let goal = agents.route(lane).map(|route| scene.routing.goals[route].target.bounds);
        !scene.flags(other).walks()
            && goal.is_some_and(|goal| anchors.contains(goal.low()) && anchors.contains(goal.high()))
            && !scene.share_a_goal(slot, other)
    };
    let stops_it = |&ahead: &Dir| {
        let mut others = table.in_the_way(slot, start, size, ahead);
        others.any(|other| is_obstacle(other) && !is_getting_away(table, slot, other, ahead) && !covers_goal(other))
    };
    // Pushing in at the side of a queue would only stir it.
    let is_vacant = |anchor: TileIndex, dir: Dir| table.in_the_way(slot, anchor, size, dir).next().is_none();
    let is_in_queue =
        |ahead: Dir| table.in_the_way(slot, start, size, ahead).all(|other| goes_along(table, other, ahead));
    let forward: Dirs = intent.best.iter().flat_map(Dir::parts).collect();
    let last = agents.heading[lane].dir().filter(|_| agents.setback[lane] > 0);
    let ways = (forward & intent.steps).iter().filter(stops_it).flat_map(|ahead| {
        // Of two that meet head on, each keeps to its right.
        [ahead.turned(), ahead.turned().opposite()].map(|side| (ahead, side))
    });
    let distance = |(ahead, side): (Dir, Dir)| {
        let is_in_queue = is_in_queue(ahead);
        let is_open = |at: TileIndex, dir: Dir| is_open(at, dir) && (!is_in_queue || is_vacant(at, dir));
        let along = std::iter::successors(Some(start), |&at| is_open(at, side).then(|| scene.grid.step(at, side)));
        let leads_on = |at: TileIndex| is_open(at, ahead) && scene.flow_cell_on(slot, at).nearer().has(ahead);
        let distance = along.skip(1).take(rules.sidestep_tiles).position(leads_on)?;
        Some((distance, side))
    };
    let ways = ways.filter(|&(_, side)| last != Some(side.opposite()));
    let nearest = ways.clone().filter_map(distance).min_by_key(|&(distance, _)| distance).map(|(_, side)| side);
    // There may be a gap only once both have made room.
    let comes_on = |other: Slot, ahead: Dir| {
        scene.size(other) > 1 && scene.flags(other).walks() && !goes_along(table, other, ahead)
    };
    let keeps_right = |&(ahead, side): &(Dir, Dir)| {
        side == ahead.turned()
            && is_open(start, side)
            && table.in_the_way(slot, start, size, ahead).any(|it| comes_on(it, ahead))
    };
    nearest.or_else(|| ways.clone().find(keeps_right).map(|(_, side)| side))
}

/// Whether `other`, which lies `ahead` of an agent, is a walker that does not come towards it, and is no slower.
pub(super) fn is_getting_away(table: &ReservationTable<'_>, slot: Slot, other: Slot, ahead: Dir) -> bool {
    let ((agents, lane), (others, its_lane)) = (table.scene.agent(slot), table.scene.agent(other));
    // A small agent may fit where a large one has to wait.
    let may_be_passed = others.stalled[its_lane] > 0 && others.size[its_lane] > agents.size[lane];
    let keeps_its_slot = others.steer[its_lane] == Steer::waiting(Steerer::Formation);
    goes_along(table, other, ahead) && others.pace[its_lane] <= agents.pace[lane] && !may_be_passed && !keeps_its_slot
}

/// Whether an agent is a walker that is not stuck, and does not want to go against the straight direction `ahead`.
pub(super) fn goes_along(table: &ReservationTable<'_>, slot: Slot, ahead: Dir) -> bool {
    let scene = &table.scene;
    let best = || match table.proposals.is_proposer(slot) {
        true => table.proposals.intent(slot).unpack().best,
        false => scene.flow_cell_on(slot, scene.tile_index(slot)).best(),
    };
    scene.flags(slot).walks()
        && !scene.flags(slot).is_stuck()
        && !best().iter().any(|dir| dir.parts().contains(&ahead.opposite()))
}
