//! What a tick knows of each agent between its proposal and its commit.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use smallvec::SmallVec;

use super::arbitrate::free_moves::Bid;
use super::arbitrate::order::Rank;
use super::intent::PackedIntent;
use crate::base::direction::{Dir, Heading};
use crate::base::prefetch::prefetch_all;
use crate::base::simd::{LANES, each_bit};
use crate::base::slot::Slot;
use crate::routing::ExitPortal;

/// So many clusters are one thread's at a time.
pub(crate) const BATCH_CLUSTERS: usize = 32;

/// A step to a neighbour, or by a link if it has no direction.
pub(crate) type Step = Option<Dir>;

/// How far arbitration has come with an agent. The low four bits hold a [`Heading`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decision(u8);

impl Decision {
    /// It proposed nothing, and nobody has looked at it.
    pub const ASLEEP: Decision = Decision(0);
    /// It has proposed.
    pub const OPEN: Decision = Decision(0x10);
    /// It has not, but it has an intent in case it is pushed.
    pub const DROWSY: Decision = Decision(0x11);
    pub const STAYS: Decision = Decision(0x20);
    const MOVED: u8 = 0x80;

    /// It has taken this step on the board. While its chain is unfinished, that can be taken back.
    #[inline]
    pub fn moved(step: Step) -> Decision {
        Decision(Decision::MOVED | Heading::new(step).0)
    }

    /// Whether it is undecided, and the plan holds its intent.
    #[inline(always)]
    pub fn has_intent(self) -> bool {
        self.0 | 1 == Decision::DROWSY.0
    }

    /// Whether it has proposed or was pushed.
    #[inline(always)]
    pub fn is_involved(self) -> bool {
        (self != Decision::ASLEEP) & (self != Decision::DROWSY)
    }

    #[inline]
    pub fn has_moved(self) -> bool {
        self.0 & Decision::MOVED != 0
    }

    #[inline]
    pub fn heading(self) -> Heading {
        Heading(self.0 % 16)
    }
}

/// Who of one cluster does what in this tick, by lane.
#[derive(Debug, Default)]
pub(crate) struct Roll {
    pub walkers: u64,
    /// Those that proposed, and the walkers that did not, but have an intent too.
    pub proposers: u64,
    pub drowsy: u64,
    /// The walkers in the middle of a step, whom nobody can push.
    pub busy: u64,
    /// The proposers and drowsy walkers with an ordinary step ahead, far from their goals. The other proposers have a new leg.
    pub usual: u64,
    /// The proposers that want a step, and those of these that the first pass settles.
    pub movers: u64,
    pub far_reaching: u64,
    /// Whether arbitration has looked at any other lane.
    pub is_roused: AtomicBool,
    /// Each block that may hold movers of this cluster, and their lanes.
    pub blocks: SmallVec<[(u32, u64); 4]>,
}

/// The memory of all plans, by cluster. The decisions are relaxed atomics for the same reason as the board's cells.
#[derive(Debug, Default)]
pub(crate) struct Ledger {
    rolls: Vec<Roll>,
    intents: Vec<[PackedIntent; LANES]>,
    ranks: Vec<[Rank; LANES]>,
    bids: Vec<[Bid; LANES]>,
    decisions: Vec<[AtomicU8; LANES]>,
    legs: Vec<[ExitPortal; LANES]>,
}

impl Ledger {
    pub fn resize(&mut self, clusters: usize) {
        self.rolls.resize_with(clusters, Roll::default);
        self.intents.resize(clusters, [PackedIntent::default(); _]);
        self.ranks.resize(clusters, [Rank::default(); _]);
        self.bids.resize(clusters, [Bid::default(); _]);
        self.decisions.resize_with(clusters, || [const { AtomicU8::new(Decision::ASLEEP.0) }; _]);
        self.legs.resize(clusters, [ExitPortal::NONE; _]);
    }

    pub fn plans(&self) -> Plans<'_> {
        let (rolls, intents, decisions) = (&self.rolls, self.intents.as_flattened(), self.decisions.as_flattened());
        Plans { rolls, intents, decisions, ranks: self.ranks.as_flattened(), bids: self.bids.as_flattened() }
    }

    pub fn batches(&mut self) -> impl Iterator<Item = Batch<'_>> {
        const SIZE: usize = BATCH_CLUSTERS;
        let lists = (self.rolls.chunks_mut(SIZE).zip(self.intents.chunks_mut(SIZE)).zip(self.ranks.chunks_mut(SIZE)))
            .zip(self.bids.chunks_mut(SIZE).zip(self.decisions.chunks_mut(SIZE)).zip(self.legs.chunks_mut(SIZE)));
        (0..).step_by(SIZE).zip(lists).map(|(first, (((rolls, intents), ranks), ((bids, decisions), legs)))| Batch {
            first,
            rolls,
            intents,
            ranks,
            bids,
            decisions,
            legs,
        })
    }
}

/// The plans of the clusters from `first` on, for one thread to change.
pub(crate) struct Batch<'a> {
    pub first: usize,
    pub rolls: &'a mut [Roll],
    intents: &'a mut [[PackedIntent; LANES]],
    ranks: &'a mut [[Rank; LANES]],
    bids: &'a mut [[Bid; LANES]],
    decisions: &'a mut [[AtomicU8; LANES]],
    legs: &'a mut [[ExitPortal; LANES]],
}

impl Batch<'_> {
    #[inline(always)]
    pub fn plan(&mut self, index: usize) -> Plan<'_> {
        Plan {
            cluster: self.first + index,
            roll: &mut self.rolls[index],
            intents: &mut self.intents[index],
            ranks: &mut self.ranks[index],
            bids: &mut self.bids[index],
            decisions: &mut self.decisions[index],
            legs: &mut self.legs[index],
        }
    }
}

/// One cluster's plan.
pub(crate) struct Plan<'a> {
    pub cluster: usize,
    pub roll: &'a mut Roll,
    pub intents: &'a mut [PackedIntent; LANES],
    pub ranks: &'a mut [Rank; LANES],
    pub bids: &'a mut [Bid; LANES],
    decisions: &'a mut [AtomicU8; LANES],
    pub legs: &'a mut [ExitPortal; LANES],
}

impl Plan<'_> {
    /// Opens the decisions of the lanes that have an intent.
    #[inline(always)]
    pub fn open(&mut self) {
        let (proposes, is_drowsy) = (each_bit(self.roll.proposers), each_bit(self.roll.drowsy));
        for (lane, decision) in self.decisions.iter_mut().enumerate() {
            *decision.get_mut() = (proposes[lane] * Decision::OPEN.0) | (is_drowsy[lane] * Decision::DROWSY.0);
        }
    }

    /// All decisions, which start afresh.
    #[inline(always)]
    pub fn take_decisions(&mut self) -> [Decision; LANES] {
        let mut all = [Decision::ASLEEP; LANES];
        for (taken, decision) in all.iter_mut().zip(&mut *self.decisions) {
            std::mem::swap(&mut taken.0, decision.get_mut());
        }
        all
    }

    #[inline]
    pub fn decide(&mut self, lane: usize, decision: Decision) {
        *self.decisions[lane].get_mut() = decision.0;
    }
}

/// Every agent's plan, by slot.
#[derive(Clone, Copy)]
pub(crate) struct Plans<'a> {
    /// By cluster.
    pub rolls: &'a [Roll],
    intents: &'a [PackedIntent],
    ranks: &'a [Rank],
    bids: &'a [Bid],
    decisions: &'a [AtomicU8],
}

impl Plans<'_> {
    #[inline(always)]
    pub fn decision(&self, slot: Slot) -> Decision {
        Decision(self.decisions[slot.0 as usize].load(Relaxed))
    }

    #[inline(always)]
    pub fn decide(&self, slot: Slot, decision: Decision) {
        self.decisions[slot.0 as usize].store(decision.0, Relaxed);
    }

    /// The intent of an agent whose decision [has one](Decision::has_intent), or had.
    #[inline(always)]
    pub fn intent(&self, slot: Slot) -> PackedIntent {
        self.intents[slot.0 as usize]
    }

    #[inline(always)]
    pub fn rank(&self, slot: Slot) -> Rank {
        self.ranks[slot.0 as usize]
    }

    #[inline(always)]
    pub fn bid(&self, slot: Slot) -> Bid {
        self.bids[slot.0 as usize]
    }

    /// Starts loading what puts a cluster's movers in order.
    #[inline(always)]
    pub fn prefetch_turns(&self, cluster: usize) {
        prefetch_all(&self.bids.as_chunks::<LANES>().0[cluster]);
        prefetch_all(&self.ranks.as_chunks::<LANES>().0[cluster]);
    }

    /// Starts loading what a chain needs of a cluster.
    #[inline(always)]
    pub fn prefetch_intents(&self, cluster: usize) {
        prefetch_all(&self.decisions.as_chunks::<LANES>().0[cluster]);
        prefetch_all(&self.intents.as_chunks::<LANES>().0[cluster]);
    }

    #[inline(always)]
    pub fn is_busy(&self, slot: Slot) -> bool {
        self.rolls[slot.cluster()].busy >> slot.lane() & 1 != 0
    }

    /// Has the commit look at an agent that did not propose.
    pub fn rouse(&self, slot: Slot) {
        self.rolls[slot.cluster()].is_roused.store(true, Relaxed);
    }

    /// Takes back whatever was decided about an agent.
    pub fn reopen(&self, slot: Slot) {
        let has_proposed = self.rolls[slot.cluster()].proposers >> slot.lane() & 1 != 0;
        self.decide(slot, if has_proposed { Decision::OPEN } else { Decision::ASLEEP });
    }
}
