//! How an agent that is pushed makes way.

use super::candidates::Options;
use super::pibt::{Arbiter, Attempt, Frame};
use crate::base::direction::{Dir, Dirs};
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::Swaps;
use crate::movement::intent::{Intent, Mood};
use crate::movement::proposals::Step;
use crate::routing::FlowCell;

impl Arbiter<'_> {
    /// The frame of `slot`, which is in the way of `pusher`'s attempt, if it can be pushed. `leader` heads the chain.
    pub fn pushed(
        &self,
        pusher: &Frame,
        Attempt { step, target: tile_index }: Attempt,
        slot: Slot,
        leader: Intent,
    ) -> Option<Frame> {
        let (pusher_intent, back) = (pusher.intent.unpack(), back(step));
        let intent = self.is_within_bounds(tile_index).then(|| self.yielding(slot, pusher_intent.team))??;
        let is_in_queue = !intent.is(Mood::RESTS | Mood::ENDS | Mood::LOST) && (intent.best & back).is_empty();
        if intent.is(Mood::LARGE)
            || (leader.is(Mood::GENTLE) && (leader.is(Mood::BREACHES) || !intent.is(Mood::GENTLE) || !is_in_queue))
        {
            return None;
        }
        // One that settles in this tick would otherwise vie for its tile for ever. A stranger in a camp must get out.
        let is_mate = |frame: &Frame| self.scene.share_a_goal(slot, frame.slot);
        if intent.is(Mood::ENDS) && !is_mate(pusher) {
            return None;
        }
        let is_in_camp = intent.is(Mood::ENDS) || (intent.is(Mood::RESTS) && self.scene.flags(slot).is_settled());
        if is_in_camp && is_mate(pusher) && self.workspace.stack.iter().all(is_mate) {
            return Some(Frame::new(slot, tile_index, intent, self.closing_up(slot, tile_index, intent)));
        }
        let onward = if intent.is(Mood::TIGHT | Mood::RESTS) {
            self.scene.flow_cell_on(pusher.slot, tile_index).best()
        } else {
            pusher_intent.nearer
        };
        let Intent { best, nearer, spare, steps, .. } = intent;
        let aside = if self.scene.swaps == Swaps::Always { !onward } else { !onward & !back };
        let options = if intent.is(Mood::BREACHES) {
            Options::new([best, spare & aside])
        } else if leader.is(Mood::GENTLE) {
            Options::new([best, nearer])
        } else if intent.is(Mood::TIGHT) && self.is_leading_astray(slot, tile_index, intent, pusher.slot, step) {
            Options::new([steps & !nearer & aside, steps & !nearer, steps])
        } else if self.scene.swaps == Swaps::InDeadlock {
            Options::giving_way(intent.pack(), onward).putting_last(back & steps)
        } else {
            Options::giving_way(intent.pack(), onward)
        };
        let may_link = intent.is(Mood::NEAR_LINK) && self.bounds.is_none();
        Some(Frame { slot, tile_index, intent: intent.pack().with(Mood::MAY_LINK, may_link), options })
    }

    /// The steps by which one who has settled makes room for its own crowd: deeper into the camp, or else towards a vacancy.
    #[inline(never)]
    fn closing_up(&self, slot: Slot, tile_index: TileIndex, intent: Intent) -> Options {
        let (scene, (agents, lane)) = (self.scene, self.scene.agent(slot));
        let route = &scene.routing.goals[agents.route(lane).expect("it shares a walker's goal")];
        let flow_cell = |tile_index: TileIndex| route.toward_vacancy(tile_index, scene.arena.grid.tile(tile_index));
        let is_in_camp = |&dir: &Dir| {
            let next = scene.arena.grid.step(tile_index, dir);
            flow_cell(next) == FlowCell::END
                || scene.arena.occupancy.get(next).is_some_and(|other| scene.flags(other).is_settled())
        };
        let inward: Dirs = (flow_cell(tile_index).nearer() & intent.steps).iter().filter(is_in_camp).collect();
        // The way to a vacancy can lead over tiles that are none.
        Options::new([inward & flow_cell(tile_index).best(), inward, flow_cell(tile_index).best() & intent.steps])
    }

    /// Where the link that an agent wants comes out, or else one by which it could come back.
    pub fn link_for(&self, frame: &Frame) -> Option<TileIndex> {
        if frame.intent.is(Mood::WANTS_LINK) {
            return self.scene.wanted_link(frame.slot);
        }
        let nav = self.scene.nav(frame.slot);
        let is_safe =
            |to: &TileIndex| to.is_in(&nav.chunk(to.chunk()).stands) && nav.links.cost(*to, frame.tile_index).is_some();
        nav.links.leaving(frame.tile_index).map(|link| link.to).find(is_safe)
    }
}

/// The direction that undoes `step`, if one does.
#[inline(always)]
pub(crate) fn back(step: Step) -> Dirs {
    step.map_or(Dirs::NONE, |dir| Dirs::only(dir.opposite()))
}
