//! Who holds which tile in the coming configuration, as far as arbitration has built it. This decides results.
//!
//! It lives in two places, which change together. The occupancy grid says who is on a tile, and whether the tile is
//! *reserved*: its occupant keeps it for this tick. The proposals hold each agent's decision.

use super::chain::ChainMember;
use crate::agents::occupancy::{OccupancyChunk, OccupancyGrid};
use crate::base::direction::Dir;
use crate::base::grid::TileIndex;
use crate::base::slot::Slot;
use crate::movement::intent::{Intent, IntentFlags};
use crate::movement::proposals::{MoveDecision, Proposals};
use crate::movement::propose::intent_when_pushed;
use crate::movement::scene::MovementScene;
use crate::{Rect, Team};

/// One pass's access to the reservations. Its methods write through atomics, and so need only a shared borrow.
#[derive(Clone, Copy)]
pub(crate) struct ReservationTable<'a> {
    pub scene: MovementScene<'a>,
    pub occupancy: &'a OccupancyGrid,
    pub proposals: Proposals<'a>,
    /// A block with its margin: where agents can be pushed from. Other threads may be at work from two tiles beyond it.
    /// The serial pass has no bounds.
    pub bounds: Option<Rect>,
}

impl ReservationTable<'_> {
    /// Whether this is the serial pass, in which chains can go anywhere, even through links.
    #[inline(always)]
    pub fn is_serial(&self) -> bool {
        self.bounds.is_none()
    }

    #[inline]
    pub fn is_within_bounds(&self, tile_index: TileIndex) -> bool {
        self.bounds.is_none_or(|bounds| bounds.contains(self.scene.grid.tile(tile_index)))
    }

    /// Whether a tile lies at least `tiles` inside the bounds.
    #[inline]
    pub fn is_well_within_bounds(&self, tile_index: TileIndex, tiles: i32) -> bool {
        self.bounds.is_none_or(|bounds| bounds.widened(-tiles).contains(self.scene.grid.tile(tile_index)))
    }

    /// The others whom an agent would run into with a step in `dir` from `anchor`, once for each tile.
    #[inline]
    pub fn in_the_way(&self, slot: Slot, anchor: TileIndex, size: u8, dir: Dir) -> impl Iterator<Item = Slot> + Clone {
        let edge = self.scene.grid.leading_edge(anchor, size, dir);
        edge.filter_map(|tile_index| self.occupancy.get(tile_index)).filter(move |&other| other != slot)
    }

    #[inline]
    pub fn is_reserved(&self, tile_index: TileIndex) -> bool {
        self.occupancy.chunk(tile_index.chunk()).is_some_and(|chunk| chunk.is_reserved(tile_index))
    }

    /// Gives an agent a tile for this tick.
    #[inline]
    pub fn reserve(&self, slot: Slot, tile_index: TileIndex, decision: MoveDecision) {
        self.occupancy.enter(tile_index.chunk()).reserve(tile_index, slot);
        self.proposals.decide(slot, decision);
    }

    /// Leaves a member that has run out of candidates on its tile, which is in `chunk`.
    #[inline(always)]
    pub fn stop(&self, chunk: &OccupancyChunk, member: &ChainMember) {
        if member.intent.is(IntentFlags::QUEUES) {
            chunk.occupy(member.tile_index, member.slot);
            let has_intent = self.proposals.has_stored_intent(member.slot);
            self.proposals
                .decide(member.slot, if has_intent { MoveDecision::WAITS } else { MoveDecision::WAITS_WITHOUT_INTENT });
        } else {
            chunk.reserve(member.tile_index, member.slot);
            self.proposals.decide(member.slot, MoveDecision::STAYS);
        }
    }

    /// Takes back the decision that an agent stays on `tile_index`, so that it can still be pushed off it.
    pub fn release(&self, slot: Slot, tile_index: TileIndex) {
        self.proposals.undecide(slot);
        if self.occupancy.get(tile_index) == Some(slot) {
            self.occupancy.set(tile_index, Some(slot));
        }
    }

    /// The intent of an agent, if it is undecided or waits, can step, and makes way for `team`.
    pub fn intent_if_pushable(&self, slot: Slot, team: Team) -> Option<Intent> {
        let intent = match self.proposals.decision(slot) {
            decision if decision.has_intent() => self.proposals.intent(slot).unpack(),
            MoveDecision::INACTIVE | MoveDecision::WAITS_WITHOUT_INTENT => {
                intent_when_pushed(&self.scene, slot).inspect(|_| self.proposals.disturb(slot))?
            }
            _ => return None,
        };
        (!self.scene.crowd.is_mixed || self.scene.crowd.teams.may_push(team, intent.team)).then_some(intent)
    }

    /// Whether the diagonal step from `tile_index` in `dir` would cross one that somebody has taken in the same square.
    #[inline]
    pub fn crosses_a_diagonal(&self, tile_index: TileIndex, dir: Dir) -> bool {
        let [left, right] = dir.parts();
        [(left, dir.turned().opposite()), (right, dir.turned())].into_iter().any(|(side, across)| {
            let side = self.scene.grid.step(tile_index, side);
            // The head of a chain that may not rotate holds on to the tile that it left, and has not come there.
            let has_come = |other: Slot| self.scene.tile_index(other) != side;
            let has_crossed = |other: Slot| self.proposals.decision(other) == MoveDecision::moved(Some(across));
            self.occupancy.get(side).is_some_and(|other| has_crossed(other) && has_come(other))
        })
    }
}
