//! Who stands in a queue when pushed, and who makes way. This decides results.
//!
//! Pushing through gains nothing among agents who go the same way: they only trade places, and the jam boils. So it is
//! kept for counterflow, and for those who want to cross a queue. Where streams meet, only long chains keep them moving, so
//! there nobody queues at all. A block tells that by its bids, and the serial pass by [`Counterflow`].

use rustc_hash::FxHashSet;

use super::chain::{CandidateSteps, ChainMember};
use super::reservations::ReservationTable;
use crate::base::direction::Dir;
use crate::base::grid::{Grid, TileIndex};
use crate::base::slot::Slot;
use crate::movement::intent::{IntentFlags, PackedIntent};
use crate::movement::proposals::StepDir;
use crate::routing::FlowCell;
use crate::{Rect, Tile};

/// The side of the squares in which the serial pass notes counterflow.
const SQUARE_TILES: i32 = 8;

/// Where agents face each other, as the squares around them.
#[derive(Debug, Default)]
pub(crate) struct Counterflow(FxHashSet<Tile>);

impl Counterflow {
    /// Adds each of `movers` who wants the tile of one who wants its own, or who would come back for it.
    pub fn find(&mut self, table: &ReservationTable<'_>, movers: impl Iterator<Item = Slot>) {
        let (scene, proposals) = (&table.scene, table.proposals);
        for slot in movers.filter(|&slot| !proposals.intent(slot).is(IntentFlags::WANTS_LINK)) {
            let (tile_index, ahead) = (scene.tile_index(slot), proposals.intent(slot).unpack().preferred);
            let faces_it = |other: Slot| match proposals.is_proposer(other) {
                true => proposals.intent(other).unpack().best.has(ahead.opposite()),
                false => scene.flags(other).is_settled() && !scene.share_a_goal(slot, other),
            };
            if table
                .occupancy
                .get(scene.grid.step(tile_index, ahead))
                .is_some_and(|other| other != slot && faces_it(other))
            {
                let square = square_of(scene.grid.tile(tile_index));
                self.0.extend(Rect::new(square, square).widened(1).tiles());
            }
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn is_near(&self, grid: &Grid, tile_index: TileIndex) -> bool {
        !self.0.is_empty() && self.0.contains(&square_of(grid.tile(tile_index)))
    }
}

fn square_of(tile: Tile) -> Tile {
    Tile::new(tile.x / SQUARE_TILES, tile.y / SQUARE_TILES, tile.z)
}

/// Whether an agent that is `pushed` by a step in `dir` may only go its own way.
#[inline(always)]
pub(super) fn joins_queue(pusher: PackedIntent, dir: Dir, pushed: PackedIntent) -> bool {
    let (own, its) = (pusher.unpack().nearer, pushed.unpack().nearer);
    let crosses = (own & its).is_empty() & pusher.is(IntentFlags::IMPATIENT);
    pusher.is(IntentFlags::QUEUES) & !its.has(dir.opposite()) & !its.is_empty() & own.has(dir) & !crosses
}

/// A pusher that has met counterflow is in no mere queue. If it fails it keeps its tile, or the less urgent agent would
/// push it back.
#[inline(always)]
pub(super) fn after_pushing(pusher: PackedIntent, has_joined_queue: bool) -> PackedIntent {
    if has_joined_queue { pusher } else { pusher.with(IntentFlags::QUEUES, false) }
}

/// A member that has joined a queue.
#[inline(always)]
pub(super) fn queueing(member: ChainMember) -> ChainMember {
    let candidates = member.candidates.without(!member.intent.unpack().nearer);
    ChainMember { intent: member.intent.with(IntentFlags::QUEUES, true), candidates, ..member }
}

/// Takes from a member that is `pushed` the candidates that would only stir a queue, or carry an idle agent along. None
/// if it has already found that it must wait.
#[inline]
pub(super) fn hold_back(
    table: &ReservationTable<'_>,
    pusher: &ChainMember,
    step: StepDir,
    mut pushed: ChainMember,
) -> Option<ChainMember> {
    let scene = &table.scene;
    // Even amid counterflow, nothing is gained by taking the place of one who waits for the same link.
    if pushed.intent.is(IntentFlags::WANTS_LINK) && scene.flow_cell_on(pusher.slot, pushed.tile_index) == FlowCell::LINK
    {
        return Some(ChainMember { candidates: CandidateSteps::new([]), ..pushed });
    }
    // The swap technique may have told it to let the pusher by, and the front rank at a wall shifts for those behind.
    let goes_its_way = !(pushed.candidates.first_tier() & pushed.intent.unpack().nearer).is_empty()
        && !pushed.intent.is(IntentFlags::BREACHES);
    if goes_its_way && step.is_some_and(|dir| joins_queue(pusher.intent, dir, pushed.intent)) {
        return (!table.proposals.decision(pushed.slot).waits()).then_some(queueing(pushed));
    }
    // One that has settled comes back by itself, and in a corridor there is no other way.
    if pushed.intent.is(IntentFlags::RESTS)
        && !pushed.intent.is(IntentFlags::TIGHT)
        && !scene.flags(pushed.slot).is_settled()
    {
        pushed.candidates = pushed.candidates.without(scene.flow_cell_on(pusher.slot, pushed.tile_index).best());
    }
    Some(pushed)
}
