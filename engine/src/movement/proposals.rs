//! What a tick knows of each agent between its proposal and its commit. This is only storage, and decides no result.
//!
//! The [`ProposalStore`] holds a column for each property, laid out like the agents' own. The proposal and the commit
//! cut it into a [`ProposalBatch`] for each thread, and work through that one [`ClusterProposals`] at a time.
//! Arbitration follows agents across the world instead, so all its threads share one view by slot: [`Proposals`].

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8};

use smallvec::SmallVec;

use super::bid::Bid;
use super::intent::PackedIntent;
use super::rank::TurnRank;
use crate::base::direction::{Dir, Dirs, Heading};
use crate::base::prefetch::prefetch_all;
use crate::base::simd::{LANES, each_bit};
use crate::base::slot::Slot;
use crate::routing::ExitPortal;

/// A thread takes this many clusters at a time.
pub(crate) const BATCH_CLUSTERS: usize = 32;

/// The direction of a step to a neighbouring tile. A step through a link has none.
pub(crate) type StepDir = Option<Dir>;

/// How far arbitration has come with an agent.
///
/// ```text
///     7     6     5        4       3       0
/// +-------+---+-------+-----------+---------+
/// | moved | p | stays | undecided | heading |
/// +-------+---+-------+-----------+---------+
///     0     0     0         0       0 0 0 0    INACTIVE
///     0     0     0         1       0 0 0 0    PROPOSED
///     0     0     0         1       0 0 0 1    PUSHABLE
///     0     0     0         1       0 0 1 0    WAITS
///     0     0     1         0       0 0 0 0    STAYS
///     0     0     1         0       0 0 0 1    WAITS_WITHOUT_INTENT
///     0     1     0         0       0 0 0 0    PLANNED
///     1     0     0         0       h h h h    moved, with this `Heading`
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MoveDecision(u8);

impl MoveDecision {
    /// It is undecided, and has no stored intent. If it is pushed, one is worked out then.
    pub const INACTIVE: MoveDecision = MoveDecision(0);
    /// It has proposed, and is undecided.
    pub const PROPOSED: MoveDecision = MoveDecision(0x10);
    /// It has not proposed, but has a stored intent in case it is pushed.
    pub const PUSHABLE: MoveDecision = MoveDecision(0x11);
    /// It keeps its tile.
    pub const STAYS: MoveDecision = MoveDecision(0x20);
    /// It cannot go its own way, but counterflow can still push it. Its tile is not reserved.
    pub const WAITS: MoveDecision = MoveDecision(0x12);
    /// The same for one that has no stored intent.
    pub const WAITS_WITHOUT_INTENT: MoveDecision = MoveDecision(0x21);
    /// It keeps its tile until its next step in a joint plan.
    pub const PLANNED: MoveDecision = MoveDecision(0x40);
    const MOVED: u8 = 0x80;

    /// It has taken this step on the occupancy grid. While its chain is unfinished, that can be taken back.
    #[inline]
    pub fn moved(step: StepDir) -> MoveDecision {
        MoveDecision(MoveDecision::MOVED | Heading::new(step).0)
    }

    /// Whether it is undecided or waits, and its intent is stored.
    #[inline(always)]
    pub fn has_intent(self) -> bool {
        self.0 & !3 == MoveDecision::PROPOSED.0
    }

    #[inline(always)]
    pub fn waits(self) -> bool {
        (self == MoveDecision::WAITS) | (self == MoveDecision::WAITS_WITHOUT_INTENT)
    }

    /// Whether it has proposed or was pushed.
    #[inline(always)]
    pub fn is_involved(self) -> bool {
        (self != MoveDecision::INACTIVE) & (self != MoveDecision::PUSHABLE)
    }

    #[inline]
    pub fn has_moved(self) -> bool {
        self.0 & MoveDecision::MOVED != 0
    }

    /// The heading of an agent that has moved.
    #[inline]
    pub fn heading(self) -> Heading {
        Heading(self.0 % 16)
    }
}

/// Which agents of one cluster do what in this tick, with a bit for each lane.
///
/// ```text
/// walkers -+- proposers --- movers -+- far_reaching
///          +- pushable              +- blocks
///          +- mid_step
///          +- dozing, which may also be pushable
/// ```
#[derive(Debug, Default)]
pub(crate) struct LaneMasks {
    /// Those who follow a route.
    pub walkers: u64,
    /// The walkers whose next step is due.
    pub proposers: u64,
    /// Walkers whose step is not due, but who could take it early if pushed, and have a stored intent for that.
    pub pushable: u64,
    /// The walkers in the middle of a step, whom nobody can push.
    pub mid_step: u64,
    /// The walkers that wait in a queue, and take no turn until it moves.
    pub dozing: u64,
    /// The proposers and pushable walkers that are far from their goals, with a plain step ahead. The vector proposal
    /// has found their intents, and the commit has nothing to report of them.
    pub ordinary: u64,
    /// The proposers that want a step, and must contest it.
    pub movers: u64,
    /// The movers whose contests can reach beyond a block's margin.
    pub far_reaching: u64,
    /// The other movers, by the number of the block that they stand in.
    pub blocks: SmallVec<[(u32, u64); 4]>,
    /// Whether arbitration has looked at an inactive lane, so that the commit must not skip this cluster.
    pub is_disturbed: AtomicBool,
}

impl LaneMasks {
    /// The lanes that get a stored intent.
    #[inline(always)]
    pub fn with_intent(&self) -> u64 {
        self.proposers | self.pushable
    }
}

/// The memory of all proposals, by cluster.
#[derive(Debug, Default)]
pub(crate) struct ProposalStore {
    masks: Vec<LaneMasks>,
    intents: Vec<[PackedIntent; LANES]>,
    /// The steps that get nearer again, so that the commit need not load the intents.
    nearer: Vec<[Dirs; LANES]>,
    ranks: Vec<[TurnRank; LANES]>,
    bids: Vec<[Bid; LANES]>,
    /// No two threads touch one agent at once. Relaxed atomics let them share the column without `unsafe`.
    decisions: Vec<[AtomicU8; LANES]>,
    /// The exit portal that each proposer that is not ordinary has chosen, for the commit to store.
    exit_portals: Vec<[ExitPortal; LANES]>,
}

impl ProposalStore {
    pub fn resize(&mut self, clusters: usize) {
        self.masks.resize_with(clusters, LaneMasks::default);
        self.intents.resize(clusters, [PackedIntent::default(); _]);
        self.nearer.resize(clusters, [Dirs::NONE; _]);
        self.ranks.resize(clusters, [TurnRank::default(); _]);
        self.bids.resize(clusters, [Bid::default(); _]);
        self.decisions.resize_with(clusters, || [const { AtomicU8::new(MoveDecision::INACTIVE.0) }; _]);
        self.exit_portals.resize(clusters, [ExitPortal::NONE; _]);
    }

    pub fn by_slot(&self) -> Proposals<'_> {
        Proposals {
            masks: &self.masks,
            intents: self.intents.as_flattened(),
            ranks: self.ranks.as_flattened(),
            bids: self.bids.as_flattened(),
            decisions: self.decisions.as_flattened(),
        }
    }

    pub fn batches(&mut self) -> impl Iterator<Item = ProposalBatch<'_>> {
        let mut masks = self.masks.chunks_mut(BATCH_CLUSTERS);
        let mut intents = self.intents.chunks_mut(BATCH_CLUSTERS);
        let mut nearer = self.nearer.chunks_mut(BATCH_CLUSTERS);
        let mut ranks = self.ranks.chunks_mut(BATCH_CLUSTERS);
        let mut bids = self.bids.chunks_mut(BATCH_CLUSTERS);
        let mut decisions = self.decisions.chunks_mut(BATCH_CLUSTERS);
        let mut exit_portals = self.exit_portals.chunks_mut(BATCH_CLUSTERS);
        (0..).step_by(BATCH_CLUSTERS).map_while(move |first_cluster| {
            Some(ProposalBatch {
                first_cluster,
                masks: masks.next()?,
                intents: intents.next()?,
                nearer: nearer.next()?,
                ranks: ranks.next()?,
                bids: bids.next()?,
                decisions: decisions.next()?,
                exit_portals: exit_portals.next()?,
            })
        })
    }
}

/// The proposals of consecutive clusters, for one thread to change.
pub(crate) struct ProposalBatch<'a> {
    pub first_cluster: usize,
    pub masks: &'a mut [LaneMasks],
    intents: &'a mut [[PackedIntent; LANES]],
    nearer: &'a mut [[Dirs; LANES]],
    ranks: &'a mut [[TurnRank; LANES]],
    bids: &'a mut [[Bid; LANES]],
    decisions: &'a mut [[AtomicU8; LANES]],
    exit_portals: &'a mut [[ExitPortal; LANES]],
}

impl ProposalBatch<'_> {
    /// `index` counts from the batch's first cluster.
    #[inline(always)]
    pub fn cluster(&mut self, index: usize) -> ClusterProposals<'_> {
        ClusterProposals {
            cluster: self.first_cluster + index,
            masks: &mut self.masks[index],
            intents: &mut self.intents[index],
            nearer: &mut self.nearer[index],
            ranks: &mut self.ranks[index],
            bids: &mut self.bids[index],
            decisions: &mut self.decisions[index],
            exit_portals: &mut self.exit_portals[index],
        }
    }
}

/// The proposals of one cluster, by lane.
pub(crate) struct ClusterProposals<'a> {
    pub cluster: usize,
    pub masks: &'a mut LaneMasks,
    pub intents: &'a mut [PackedIntent; LANES],
    pub nearer: &'a mut [Dirs; LANES],
    pub ranks: &'a mut [TurnRank; LANES],
    pub bids: &'a mut [Bid; LANES],
    decisions: &'a mut [AtomicU8; LANES],
    pub exit_portals: &'a mut [ExitPortal; LANES],
}

impl ClusterProposals<'_> {
    /// Makes each lane proposed, pushable or inactive, as the masks say.
    #[inline(always)]
    pub fn start_decisions(&mut self) {
        let (proposes, is_pushable) = (each_bit(self.masks.proposers), each_bit(self.masks.pushable));
        for (lane, decision) in self.decisions.iter_mut().enumerate() {
            *decision.get_mut() =
                (proposes[lane] * MoveDecision::PROPOSED.0) | (is_pushable[lane] * MoveDecision::PUSHABLE.0);
        }
    }

    /// Returns all decisions, and leaves each lane inactive for the next tick.
    #[inline(always)]
    pub fn take_decisions(&mut self) -> [MoveDecision; LANES] {
        let mut all = [MoveDecision::INACTIVE; LANES];
        for (copy, decision) in all.iter_mut().zip(&mut *self.decisions) {
            std::mem::swap(&mut copy.0, decision.get_mut());
        }
        all
    }

    #[inline]
    pub fn decide(&mut self, lane: usize, decision: MoveDecision) {
        *self.decisions[lane].get_mut() = decision.0;
    }
}

/// Every agent's proposal, by slot. Only the decisions can change.
#[derive(Clone, Copy)]
pub(crate) struct Proposals<'a> {
    /// By cluster.
    pub masks: &'a [LaneMasks],
    intents: &'a [PackedIntent],
    ranks: &'a [TurnRank],
    bids: &'a [Bid],
    decisions: &'a [AtomicU8],
}

impl Proposals<'_> {
    #[inline(always)]
    pub fn decision(&self, slot: Slot) -> MoveDecision {
        MoveDecision(self.decisions[slot.0 as usize].load(Relaxed))
    }

    #[inline(always)]
    pub fn decide(&self, slot: Slot, decision: MoveDecision) {
        self.decisions[slot.0 as usize].store(decision.0, Relaxed);
    }

    /// Takes back whatever was decided about an agent.
    pub fn undecide(&self, slot: Slot) {
        self.decide(slot, if self.is_proposer(slot) { MoveDecision::PROPOSED } else { MoveDecision::INACTIVE });
    }

    /// The intent of a proposer or a pushable walker. That of any other agent means nothing.
    #[inline(always)]
    pub fn intent(&self, slot: Slot) -> PackedIntent {
        self.intents[slot.0 as usize]
    }

    #[inline(always)]
    pub fn rank(&self, slot: Slot) -> TurnRank {
        self.ranks[slot.0 as usize]
    }

    #[inline(always)]
    pub fn bid(&self, slot: Slot) -> Bid {
        self.bids[slot.0 as usize]
    }

    #[inline(always)]
    pub fn is_proposer(&self, slot: Slot) -> bool {
        self.masks[slot.cluster()].proposers >> slot.lane() & 1 != 0
    }

    #[inline(always)]
    pub fn has_stored_intent(&self, slot: Slot) -> bool {
        self.masks[slot.cluster()].with_intent() >> slot.lane() & 1 != 0
    }

    #[inline(always)]
    pub fn is_mid_step(&self, slot: Slot) -> bool {
        self.masks[slot.cluster()].mid_step >> slot.lane() & 1 != 0
    }

    /// Makes the commit look at an inactive agent's cluster.
    pub fn disturb(&self, slot: Slot) {
        self.masks[slot.cluster()].is_disturbed.store(true, Relaxed);
    }

    /// Starts loading what puts a cluster's movers in order.
    #[inline(always)]
    pub fn prefetch_bids_and_ranks(&self, cluster: usize) {
        prefetch_all(&self.bids.as_chunks::<LANES>().0[cluster]);
        prefetch_all(&self.ranks.as_chunks::<LANES>().0[cluster]);
    }

    /// Starts loading what a chain needs of a cluster.
    #[inline(always)]
    pub fn prefetch_intents(&self, cluster: usize) {
        prefetch_all(&self.decisions.as_chunks::<LANES>().0[cluster]);
        prefetch_all(&self.intents.as_chunks::<LANES>().0[cluster]);
    }
}
