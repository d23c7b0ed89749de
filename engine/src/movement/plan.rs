//! What a tick knows of each agent between its proposal and its commit.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use super::commit::Report;
use super::intent::Intent;
use crate::direction::Dir;
use crate::routing::Leg;
use crate::spatial::{LANES, Slot};

/// A step to a neighbour, or by a link if it has no direction.
pub(super) type Step = Option<Dir>;

/// How far arbitration has come with an agent. The low four bits hold a [`Step`].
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
    const LINK: u8 = 8;

    /// It takes this step if whoever is in the way can move.
    #[inline]
    pub fn pushing(step: Step) -> Decision {
        Decision(Decision::PUSHING | step.map_or(Decision::LINK, |dir| dir.index() as u8))
    }

    /// It has taken this step on the board.
    #[inline]
    pub fn moved(step: Step) -> Decision {
        Decision(Decision::MOVED | step.map_or(Decision::LINK, |dir| dir.index() as u8))
    }

    #[inline]
    pub fn step_taken(self) -> Option<Step> {
        (self.0 & Decision::MOVED != 0).then(|| (self.0 & Decision::LINK == 0).then(|| Dir::new(self.0)))
    }
}

/// One cluster's share. The atomics are relaxed for the same reason as the board's.
#[derive(Debug)]
pub(super) struct Plan {
    /// The lanes that proposed. Only these have an intent.
    pub proposers: u64,
    /// Those of them with an ordinary step ahead, far from their goals. The others have a new leg.
    pub usual: u64,
    /// The proposers that want a step, and those of these that the first pass settles.
    pub movers: u64,
    pub far_reaching: u64,
    /// The other lanes that arbitration has looked at.
    pub roused: AtomicU64,
    pub intents: [Intent; LANES],
    pub legs: [Leg; LANES],
    pub decisions: [AtomicU8; LANES],
    /// Each block that holds movers of this cluster, and their lanes.
    pub blocks: Vec<(u32, u64)>,
    pub report: Report,
}

impl Default for Plan {
    fn default() -> Plan {
        let (proposers, usual, movers, far_reaching, roused, blocks, report) = Default::default();
        let (intents, legs, decisions) =
            ([Intent::default(); LANES], [Leg::NONE; LANES], [const { AtomicU8::new(0) }; LANES]);
        Plan { proposers, usual, movers, far_reaching, roused, intents, legs, decisions, blocks, report }
    }
}

impl Plan {
    #[inline]
    pub fn decision(&self, lane: usize) -> Decision {
        Decision(self.decisions[lane].load(Relaxed))
    }

    pub fn forget_decisions(&mut self) {
        self.decisions = [const { AtomicU8::new(Decision::ASLEEP.0) }; LANES];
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
        self.0[slot.cluster()].intents[slot.lane()]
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
