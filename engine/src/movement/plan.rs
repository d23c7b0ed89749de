//! What a tick knows of each agent between its proposal and its commit.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use super::commit::Report;
use super::intent::Intent;
use crate::direction::{Dir, Heading};
use crate::routing::Leg;
use crate::spatial::{LANES, Slot};

/// A step to a neighbour, or by a link if it has no direction.
pub(super) type Step = Option<Dir>;

/// How far arbitration has come with an agent. The low four bits hold a [`Heading`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Decision(u8);

impl Decision {
    /// It proposed nothing, and nobody has looked at it.
    pub const ASLEEP: Decision = Decision(0);
    /// It has proposed.
    pub const OPEN: Decision = Decision(0x10);
    pub const STAYS: Decision = Decision(0x20);
    const PUSHING: u8 = 0x40;
    const MOVED: u8 = 0x80;

    /// It takes this step if whoever is in the way can move.
    #[inline]
    pub fn pushing(step: Step) -> Decision {
        Decision(Decision::PUSHING | Heading::new(step).0)
    }

    /// It has taken this step on the board.
    #[inline]
    pub fn moved(step: Step) -> Decision {
        Decision(Decision::MOVED | Heading::new(step).0)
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

/// One cluster's share. The atomics are relaxed for the same reason as the board's.
#[derive(Debug)]
#[repr(C, align(64))]
pub(super) struct Plan {
    /// Packed.
    pub intents: [u64; LANES],
    /// The lower, the sooner its turn.
    pub slacks: [u32; LANES],
    pub decisions: [AtomicU8; LANES],
    /// The lanes that proposed. Only these have an intent.
    pub proposers: u64,
    /// Those of them with an ordinary step ahead, far from their goals. The others have a new leg.
    pub usual: u64,
    /// The proposers that want a step, and those of these that the first pass settles.
    pub movers: u64,
    pub far_reaching: u64,
    /// The other lanes that arbitration has looked at.
    pub roused: AtomicU64,
    /// Each block that holds movers of this cluster, and their lanes.
    pub blocks: Vec<(u32, u64)>,
    pub report: Report,
    pub legs: [Leg; LANES],
}

impl Default for Plan {
    fn default() -> Plan {
        let (proposers, usual, movers, far_reaching, roused, blocks, report) = Default::default();
        let (intents, slacks, legs, decisions) =
            ([0; LANES], [0; LANES], [Leg::NONE; LANES], [const { AtomicU8::new(0) }; LANES]);
        Plan { proposers, usual, movers, far_reaching, roused, intents, slacks, legs, decisions, blocks, report }
    }
}

impl Plan {
    #[inline]
    pub fn decision(&self, lane: usize) -> Decision {
        Decision(self.decisions[lane].load(Relaxed))
    }

    #[inline]
    pub fn intent(&self, lane: usize) -> Intent {
        Intent::unpack(self.intents[lane])
    }

    /// Opens the decisions of the lanes that `propose`. The others are asleep.
    #[inline(always)]
    pub fn open(&mut self, proposes: &[bool; LANES]) {
        for (decision, &proposes) in self.decisions.iter_mut().zip(proposes) {
            *decision.get_mut() = u8::from(proposes) * Decision::OPEN.0;
        }
    }

    /// All decisions, which start afresh.
    #[inline(always)]
    pub fn take_decisions(&mut self) -> [Decision; LANES] {
        let mut all = [Decision::ASLEEP; LANES];
        for (taken, decision) in all.iter_mut().zip(&mut self.decisions) {
            std::mem::swap(&mut taken.0, decision.get_mut());
        }
        all
    }

    #[inline]
    pub fn decide(&self, lane: usize, decision: Decision) {
        self.decisions[lane].store(decision.0, Relaxed);
    }
}

/// Every cluster's plan, by slot.
#[derive(Clone, Copy)]
pub(super) struct Plans<'a>(pub &'a [Plan]);

impl Plans<'_> {
    #[inline]
    pub fn decision(self, slot: Slot) -> Decision {
        self.0[slot.cluster()].decision(slot.lane())
    }

    #[inline]
    pub fn decide(self, slot: Slot, decision: Decision) {
        self.0[slot.cluster()].decide(slot.lane(), decision);
    }

    /// The intent of an agent that proposed.
    #[inline]
    pub fn intent(self, slot: Slot) -> Intent {
        self.0[slot.cluster()].intent(slot.lane())
    }

    /// Has the commit look at an agent that did not propose.
    pub fn rouse(self, slot: Slot) {
        self.0[slot.cluster()].roused.fetch_or(1 << slot.lane(), Relaxed);
    }

    /// Takes back whatever was decided about an agent.
    pub fn reopen(self, slot: Slot) {
        let has_proposed = self.0[slot.cluster()].proposers >> slot.lane() & 1 != 0;
        self.decide(slot, if has_proposed { Decision::OPEN } else { Decision::ASLEEP });
    }
}
